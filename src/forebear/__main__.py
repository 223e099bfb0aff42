import sys


def main() -> None:
    """A hook bypasses click, which is slow to import and whose exit code for bad usage would block the agent."""
    words = sys.argv[1:]
    folder, command = (words[1], words[2:]) if words[:1] == ["-C"] and words[1:] else ("", words)
    if command[:1] == ["hook"] and not {"-h", "--help"} & set(command):
        from forebear import hooks

        hooks.main(" ".join(command[1:]), folder)
    from forebear import cli

    cli.main()


if __name__ == "__main__":
    main()
