"""The generated pages are current, links lead somewhere, and completion works."""

import re

from scripts import reference


def test_the_reference_is_current():
    for path, text in reference.pages().items():
        assert path.read_text() == text, "Run `python -m scripts.reference`."


def test_every_link_leads_to_a_file_and_the_readme_lists_every_page():
    readme = reference.DOCS.parent / "README.md"
    pages = list(reference.DOCS.glob("*.md"))
    for page in (readme, *pages):
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]+)#([^)]+)", page.read_text()):
            headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
    assert [page.name for page in pages if f"docs/{page.name}" not in readme.read_text()] == []


def test_the_shell_completes_commands_and_options(world):
    def completions(line):
        words = {"COMP_WORDS": line, "COMP_CWORD": str(len(line.split()) - 1)}
        found = world.run(env=words | {"_HANDOFF_COMPLETE": "bash_complete"}).stdout
        return [entry.partition(",")[2] for entry in found.split()]

    assert completions("handoff se") == ["sessions", "send-back", "send", "search"]
    assert completions("handoff forget --b") == ["--before"]
    assert "complete -o" in world.run(env={"_HANDOFF_COMPLETE": "bash_source"}).stdout
