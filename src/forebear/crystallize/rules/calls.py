"""One spelling for the many ways to run a program."""

import re
from dataclasses import dataclass, field
from functools import lru_cache


def _table(rows: dict[str, str]) -> dict[str, frozenset[str]]:
    return {name: frozenset(values.split()) for names, values in rows.items() for name in names.split(",")}


# Each wrapper, with those of its options that take a value.
_WRAPPERS = _table({
    "sudo,doas": "-u -g", "env": "-u -C", "timeout,gtimeout": "-s -k", "nice": "-n", "xargs": "-I -n -P -L -d",
    "time,nohup,exec,command,stdbuf,corepack,xvfb-run,cross-env,source,.,bash,sh,zsh,node,tsx": "",
    "npx,bunx,pnpx,npm exec,pnpm exec,pnpm dlx,yarn dlx,yarn exec,bun x": "-p --package",
    "uv run,uvx,pipx run": "--with --python -p --group --extra --project --directory --package --from --env-file",
    "poetry run,pipenv run,pdm run,hatch run,rye run,pixi run,conda run,bundle exec,go tool": "-n -e",
    "python": "-W -X",
})  # fmt: skip
_VALUED = _table({
    "git": "-C -c --git-dir --work-tree", "git commit": "-m -F -C -c --message --file --author --date --trailer",
    "git tag,git merge,git stash": "-m", "git log": "--grep -S -G", "gh": "-R --repo -t --title -b --body",
    "make": "-C -f", "npm,pnpm,yarn,bun": "-C --prefix --filter -F --dir --cwd --workspace",
    "sed,perl": "-e -f", "grep,rg": "-e -f -A -B -C -m -g -t --glob --type", "head,tail": "-n -c",
})  # fmt: skip
_SPELLINGS = {
    "git push": {"-f": "--force", "-d": "--delete", "-u": "--set-upstream", "-n": "--dry-run"},
    "git commit": {"-n": "--no-verify", "-a": "--all", "-m": "--message", "-F": "--file", "-s": "--signoff"},
    "git add": {"-A": "--all", "-f": "--force", "-u": "--update", "-p": "--patch", "-n": "--dry-run"},
    "git clean": {"-f": "--force", "-n": "--dry-run"},
    "git checkout": {"-f": "--force"},
    "git rebase": {"-i": "--interactive"},
    "git pull": {"-r": "--rebase"},
    "git diff": {"--staged": "--cached"},
    "gh pr": {"-d": "--draft"},
    "docker compose": {"-v": "--volumes", "-d": "--detach"},
    "npm": {"-g": "--global", "-D": "--save-dev", "-f": "--force"},
    "rm": {"-r": "--recursive", "-R": "--recursive", "-f": "--force"},
    "sed": {"-i": "--in-place"},
    "tee": {"-a": "--append"},
}
_BUNDLERS = frozenset(("git", "rm", "sed", "perl", "cp", "ls", "grep", "rg", "pkill", "docker", "curl", "tar", "set"))
_SHORTHANDS = {"npm i": "install", "pnpm i": "install", "bun i": "install", "npm t": "test", "mise r": "run"}
SCRIPT_RUNNERS = ("npm", "pnpm", "yarn", "bun", "mise", "composer", "turbo")
_ALIASES = {"gradlew": "gradle", "mvnw": "mvn", "gmake": "make", "gsed": "sed", "egrep": "grep"}
VERSION = re.compile(r"(?<=^python)[\d.]+$|(?<=^pip)[\d.]+$")
_NOT_AN_ARGUMENT = re.compile(r"-.*|\w+=.*|[\d.]+[smh]?", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Call:
    program: str
    operands: tuple[str, ...] = ()
    options: tuple[tuple[str, str], ...] = ()
    """Each flag in its long spelling, with its value where it is known to take one."""
    doubtful: int = 0
    """How many of the first operands may really be the values of options."""
    typed: tuple[str, ...] = field(default=(), compare=False)

    def values(self, *flags: str) -> list[str]:
        return [value for flag, value in self.options if flag in flags]


@lru_cache(maxsize=4096)
def layers(words: tuple[str, ...]) -> tuple[Call, ...]:
    """The call as it was typed, and then each call that it wraps."""
    found: list[Call] = []
    while words and len(found) < 8:
        found.append(_call(words))
        words = _wrapped(found[-1].program, words)
    return tuple(found)


def _call(words: tuple[str, ...]) -> Call:
    typed, program = words, words[0].rpartition("/")[2]
    program = _ALIASES.get(program, program)
    if program == "docker-compose":
        program, words = "docker", ("docker", "compose", *words[1:])
    operands: list[str] = []
    options: list[tuple[str, str]] = []
    key, doubtful, follows_flag = program, 0, False
    rest = iter(words[1:])
    for word in rest:
        if word == "--":
            operands.extend(rest)
        elif word.startswith("-") and word != "-":
            valued = _VALUED.get(key) or _VALUED.get(program, frozenset()) - ({"-C", "-c"} if operands else set())
            for flag, value in _flags(word, valued, program in _BUNDLERS):
                given = next(rest, "") if flag in valued and not value else value
                options.append(((_SPELLINGS.get(key) or _SPELLINGS.get(program, {})).get(flag, flag), given))
                follows_flag = not given
        else:
            doubtful += follows_flag and doubtful == len(operands)
            operands.append(word if operands else _SHORTHANDS.get(f"{program} {word}", word))
            key, follows_flag = f"{program} {operands[0]}", False
    is_built_in = program == "bun" and operands[1:2] in (["test"], ["build"])
    if program in SCRIPT_RUNNERS and operands[1:] and operands[0] in ("run", "run-script") and not is_built_in:
        del operands[0]
    if key == "git push":
        options += [("--force", "") for operand in operands if operand.startswith("+")]
        operands = [operand.rpartition(":")[2].lstrip("+").removeprefix("refs/heads/") for operand in operands]
    return Call(program, tuple(operands), tuple(options), doubtful, typed)


def _flags(word: str, valued: frozenset[str], bundles: bool) -> list[tuple[str, str]]:
    if word.startswith("--") or not bundles:
        flag, _, value = word.partition("=")
        return [(flag, value)]
    flags: list[tuple[str, str]] = []
    for index, letter in enumerate(word[1:], 2):
        if f"-{letter}" in valued or letter == "i":
            return [*flags, (f"-{letter}", word[index:])]
        flags.append((f"-{letter}", ""))
    return flags


def _wrapped(program: str, words: tuple[str, ...]) -> tuple[str, ...]:
    program = VERSION.sub("", program)
    if program == "find":
        return next((words[at + 1 : -1] for at, word in enumerate(words) if word in ("-exec", "-execdir")), ())
    if program in ("mise", "dotenv", "op", "doppler", "direnv") and "--" in words and words[1] != "run":
        return words[words.index("--") + 1 :]
    if program in ("pnpm", "yarn", "bun") and words[1:] and words[1] not in ("exec", "dlx", "x", "run"):
        return words[1:] if re.fullmatch(r"tsc|eslint|prettier|vitest|jest|biome|prisma|playwright", words[1]) else ()
    name = program if program in _WRAPPERS else " ".join((program, *words[1:2]))
    if name not in _WRAPPERS:
        return ()
    index = name.count(" ") + 1
    while index < len(words) and _NOT_AN_ARGUMENT.fullmatch(words[index]):
        if re.fullmatch(r"-\w*c|-v|-e", words[index]) and program in ("bash", "sh", "zsh", "python", "command", "node"):
            return ()
        index += 2 if words[index] in _WRAPPERS[name] else 1
    return words[index:]
