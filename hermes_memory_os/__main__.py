from hermes_memory_os.cli.main import main

raise SystemExit(main())
