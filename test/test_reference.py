from docs.generate import pages


def test_the_reference_pages_say_what_is_declared():
    expected = pages()
    assert {"running.md", "settings.md", "topics.md"} <= {path.name for path in expected}
    for path, content in expected.items():
        assert path.read_text() == content, "run python docs/generate.py"
