"""What any part of Crosscut may use: errors, limits, progress, text files, downloads, devices and vector arithmetic."""
