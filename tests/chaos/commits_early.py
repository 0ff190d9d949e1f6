"""vetline with its commit order broken on purpose: an offset may be committed as soon as its message is fetched."""

from streams.progress import Progress
from vetline.cli import main

if __name__ == "__main__":
    Progress.safe_offsets = lambda progress: dict(progress._next)
    main()
