"""The pages about several envs: families, the home page, the gallery and coverage."""

from page_records import as_html, catalog_of, failing, section, site_of, spec, text, words, working

from envdoc.model.base import Location
from envdoc.model.envs import Note, Preview
from envdoc.model.findings import Finding
from envdoc.render.folders import Folders, note_names


def pond(id, size, **fields):
    registration = spec(id, kwargs={"size": str(size), "ducks": "3"})
    return working(spec=registration, env_class="pond.PondEnv", docstring=text("A duck swims."), **fields)


def pictured(name):
    return Preview(animation=f"previews/{name}.webp", still=f"previews/{name}0.webp")


def test_ids_of_one_class_get_a_page_of_what_differs():
    false = Finding(
        rule="wrong-limit",
        subject="Big-v0",
        suite="pond",
        message="Not so.",
        location=Location(path="pond.py", line=10),
    )
    site = site_of(pond("Small-v0", 5), pond("Big-v0", 9), working("Lake-v0", env_class="pond.Lake"), findings=[false])
    assert [path for path in site if "family" in path] == ["envs/pond/family/Pond/index.md"]
    page = as_html(site["envs/pond/family/Pond/index.md"])
    assert "A duck swims. wrong-limit Not so." in words(page)
    assert section(page, "What differs").startswith("Id size Small-v0 5 Big-v0 9 What they have in common")
    assert "envs/pond/family/Pond/" in site["envs/pond/Big-v0/index.md"]


def test_a_class_that_plays_many_games_has_a_family_for_each():
    envs = [pond(f"{game}-v{version}", 1, family=game) for game in ("Duel", "Race") for version in (0, 1)]
    assert [path.split("/")[3] for path in site_of(*envs) if "family" in path] == ["Duel", "Race"]


def test_the_home_page_introduces_the_suite_with_a_picture_of_each_family():
    envs = [pond("Small-v0", 5, preview=pictured("a")), pond("Big-v0", 9, preview=pictured("b")), failing("Old-v0")]
    home = as_html(site_of(*envs, summary="Ponds for ducks", version="2.0")["index.md"])
    assert "Ponds for ducks This site describes 2 working environments of pond 2.0, and 1 id" in words(home)
    assert home.count("<img") == 1


def test_the_gallery_says_why_an_env_has_no_preview():
    envs = [
        working("Dark-v0", preview=Preview(problem="Every frame was blank.")),
        working("Blind-v0"),
        failing("Old-v0"),
    ]
    said = words(as_html(site_of(*envs)["envs/gallery/index.md"]))
    assert "blank. Dark-v0 It renders neither pictures nor text. Blind-v0 It could not be run. Old-v0" in said


def test_coverage_says_where_one_text_stands_for_many_envs():
    own = [Note(ids=["Noted-v0"], text=text("Its own words."))]
    versions = [working(f"Lake-v{version}", docstring=text("A lake.")) for version in (0, 1)]
    site = site_of(pond("Small-v0", 5), pond("Big-v0", 9), pond("Noted-v0", 7, notes=own), *versions)
    page = as_html(site["envs/coverage/index.md"])
    assert "pond 5 5 2 0 0 0" in words(page)
    assert section(page, "Documented only by a shared text").endswith("pond.py:10 3 2 Small-v0")


def test_ids_that_differ_only_in_other_letters_get_two_notes_and_keep_their_pages():
    envs = [working("Café-v0"), working("Cafè-v0")]
    assert [note_names([env], []) for env in envs] == [["Café-v0.md"], ["Cafè-v0.md"]]
    assert list(Folders(catalog_of(*envs)).envs.values()) == ["envs/pond/Caf-v0/", "envs/pond/Caf-v0-2/"]


def test_a_note_is_never_given_the_file_of_another_id():
    written = text("").model_copy(update={"location": Location(path="site/notes/a-B-v0.md")})
    noted = working("a/B-v0", notes=[Note(ids=["a/B-v0"], text=written)])
    assert note_names([working("a-b-v0"), noted], ["a-B-v0.md"]) == ["a-b-v0-2.md", "a-B-v0.md"]
