from reid_ros.cli.main import main

main()
