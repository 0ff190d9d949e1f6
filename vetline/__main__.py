from vetline.cli import main

main()
