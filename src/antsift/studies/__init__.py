"""Published studies, rerun. Each has a folder with its protocol, its analysis and its page.

The modules beside the folders are what several studies use.
"""
