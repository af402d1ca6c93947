"""Documents that once broke a parser, or took it more than linear time."""


def test_definitions_are_followed_sixteen_deep(notes):
    code = "".join(f"mod m{level} {{\nconst X: u8 = {level};\n" for level in range(40)) + "}\n" * 40
    chunks = notes.watch({"deep.rs": code}).chunks("deep.rs")
    assert {chunk.source.heading for chunk in chunks} == {f"m{level}" for level in range(16)}
    assert "const X: u8 = 39;" in "".join(chunk.text for chunk in chunks)


def test_an_endless_heading_gives_way_to_those_under_it(notes):
    text = f"# {'word ' * 1000}\n\n## Keys\n\nUnder the mat.\n"
    *heading, last = notes.watch({"a.md": text}).chunks("a.md")
    assert last.text == "Keys\nUnder the mat."
    assert sum(chunk.text.partition("\n")[2].count("word") for chunk in heading) == 1000


def test_a_heading_of_colons_loses_only_its_role(notes):
    title = f"A{':' * 20} :py:ref:`keys`"
    (chunk,) = notes.watch({"a.rst": f"{title}\n{'=' * 120}\n\nUnder the mat.\n"}).chunks("a.rst")
    assert chunk.text == f"A{':' * 20} keys\nUnder the mat."


def test_front_matter_with_a_wrong_tag_is_read_as_text(notes):
    values = ["!!bool x", "!!timestamp x", '!!int ""', f"!!float {'1:' * 400}1"]
    files = {f"{n}.md": f"---\na: {value}\n---\nUnder the mat.\n" for n, value in enumerate(values)}
    notes.watch(files)
    for name in files:
        assert "Under the mat." in notes.chunks(name)[-1].text
