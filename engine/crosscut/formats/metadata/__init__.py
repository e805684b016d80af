"""Reads the files in which archives describe their videos: spreadsheets, yt-dlp's JSON and PBCore."""
