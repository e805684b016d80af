"""The main job, with the default models."""

from itertools import combinations

from crosscut import Collection, Span
from material import SAMPLES, Recorder, first_links, stored_files, topic_of


def test_every_first_link_of_the_samples_keeps_to_its_topic(samples):
    links = first_links(samples)
    assert len({anchor.video for anchor, _ in links}) == 14 and samples.models.get().learnt.fit
    assert [(a, b) for a, b in links if topic_of(a) != topic_of(b) or a.video == b.video] == []


def test_each_kind_of_sample_has_its_modalities_and_says_where_its_words_came_from(samples):
    def kinds(video):
        return {(segment.speech, segment.visual, segment.origin) for segment in samples.segments(video)}

    assert kinds("fruit_slideshow") == {("absent", "present", "")}
    assert kinds("music_radio") == {("present", "absent", "transcript")}
    assert kinds("birds_farm") == {("present", "present", f"recognised by {samples.models.manifest().recogniser[7:]}")}
    assert "eggs" in " ".join(segment.text for segment in samples.segments("birds_farm"))


def test_a_span_quotes_only_what_is_said_in_it(samples):
    assert samples.describe(Span("fruit_citrus", 5.2, 9)).text == "Like other citrus fruit, they are rich in vitamin C."
    hits = samples.link(Span("fruit_citrus", 5.2, 9), 100).hits
    assert topic_of(hits[0].span) == "fruit" and not any(a.span.overlap(b.span) for a, b in combinations(hits, 2))


def test_a_second_run_does_nothing(samples):
    before, recorder = stored_files(samples, "[am]*/**/*"), Recorder()
    report = Collection(samples.folder.root, progress=recorder).ingest(SAMPLES)
    assert len(report.unchanged) == 14
    assert recorder.stages == ["identifying files", "comparing changed files", "planning", "analysing"]
    assert stored_files(samples, "[am]*/**/*") == before


def test_cutting_again_encodes_only_the_new_passages_and_keeps_the_judgments(samples):
    anchor, target = first_links(samples)[0]
    samples.assessor("first").judge(anchor, target, 2)
    before, count = stored_files(samples), len(samples.models.get())
    samples.train(seconds=10, hidden=48, central=16)
    assert len(samples.models.get()) > 1.5 * count
    changed = dict(stored_files(samples).items() ^ before.items())
    assert {path.name.partition("-")[0] for path in changed} == {"passages"}
    assert [(one.target, one.grade) for one in samples.judgments(samples.queries.anchor_at(anchor).id)] == [(target, 2)]
