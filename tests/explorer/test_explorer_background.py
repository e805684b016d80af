import asyncio

from textual.app import App

from crosscut_tui.background import Background


async def test_a_job_runs_even_if_its_time_has_passed_before_its_timer_starts():
    app, done = App(), asyncio.Event()
    async with app.run_test():
        Background(app.screen, print).start("job", lambda _: None, lambda _: done.set(), after=1e-9)
        await asyncio.wait_for(done.wait(), 20)
