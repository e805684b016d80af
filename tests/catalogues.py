"""A catalogue for the `topics` collection, whose video number n is `t{n % 6}_{n:05}`."""

SERIES = ("Sport", "Evening News", "Nature")
TITLES = {1: "Racing the Rez", 2: "[/b] Lemon \x1b[31mgroves [bold]"}


def video(number):
    return f"t{number % 6}_{number:05}"


def write_catalogue(path):
    """The last ten videos have no row."""
    lines = ["File,Title,Series,Date,Description"]
    for n in range(90):
        description = "Shot in Tromsø. Twenty one runners train." if n == 1 else ""
        lines.append(
            f"{video(n)}.mp4,{TITLES.get(n, f'Programme {n}')},{SERIES[n % 3]},{2010 + n % 10}-06-25,{description}"
        )
    path.write_text("\n".join(lines))
    return path


def recent_sport():
    """The videos for which `series=sport date>=2018` holds."""
    return {video(n) for n in range(90) if n % 3 == 0 and n % 10 >= 8}
