"""What the pages of datasets say, and leave out."""

import json
import re

import pytest
from page_records import as_html, catalog_of, section, words, working
from samples import ARM, PAIR, SINGLE_FILES, changed, findings, lines, listing, read, read_all, write_arm

from envdoc.render import templating
from envdoc.render.site import render
from envdoc.views.datasets import DATASET_COLUMNS, dataset_dimension_rows

TEMPLATES = templating.create(None)
WHOLE = ARM | {"episodes.jsonl": listing(20, 30), "tasks.jsonl": lines([{"task_index": 0, "task": "lift"}])}


def site(datasets, *envs):
    catalog = catalog_of(*envs).model_copy(update={"datasets": datasets})
    found = [finding for dataset in datasets for finding in findings(dataset, catalog)]
    return {path: content.decode() for path, content in render(catalog, found, TEMPLATES, True).items()}


def page(folder, files):
    write_arm(folder, files)
    (text,) = (text for path, text in site([read(folder, "arm")]).items() if re.match("datasets/.+/index.md", path))
    return as_html(text)


def tables(markup):
    """The rows of each table of a feature, as lists of words."""
    found = re.findall(r'<table class="envdoc-table.*?</table>', markup, re.DOTALL)
    cells = r"<t[dh]\b[^>]*>(.*?)</t[dh]>"
    return [[list(map(words, re.findall(cells, row))) for row in re.findall("<tr>.*", table)] for table in found]


def test_the_record_and_the_page_of_a_whole_dataset(folder, snapshot):
    write_arm(folder, WHOLE)
    dataset = read(folder, "arm")
    text = site([dataset])["datasets/arm/index.md"]
    assert dataset.model_dump_json(exclude_defaults=True, indent=1) == snapshot
    assert text[text.index("# arm") : text.index("<script")] == snapshot


def test_statistics_that_do_not_fit_stand_apart_from_the_names(folder):
    names = {"dtype": "float32", "shape": [3], "names": ["x", "y", "z"]}
    files = {"info.json": changed(ARM["info.json"], "features", {"action": names}), "stats.json": {"action": PAIR}}
    named, apart = tables(page(folder, files))

    assert named == [["Index", "Name"], ["0", "x"], ["1", "y"], ["2", "z"]]
    assert apart[:2] == [["Place in the file", "min", "max", "mean", "std"], ["0", "0", "2", "1", "0.5"]]
    assert {row["mean"] for row in dataset_dimension_rows(read(folder, "arm"))} == {None}


def test_only_a_slice_that_says_so_is_absolute_or_delta(folder):
    markup = page(folder, ARM)
    state, action = tables(markup)
    assert state[0] == ["Index", "Name", "Slice", "min", "max", "mean", "std", "Range"]
    assert action[1][:3] == ["0", "grip", "delta, axis_angle"]
    assert "Not every slice says whether its values are absolute" in words(markup)


def test_a_camera_with_two_names_is_one_camera(folder):
    modality = changed(ARM["modality.json"], "video/main", {"original_key": "observation.images.top"})
    cameras = section(page(folder, {"modality.json": modality}), "Cameras")
    assert cameras.startswith("Camera Modality observation.images.top main, top")


@pytest.mark.parametrize(
    ("format", "said"),
    [
        ("OpenVLA", ["The figures are raw", "mask says which dimensions are normalised", "don't name its dimensions"]),
        ("openpi", ["don't say whether or how a model normalises", "Not in the files: robot, frames per second"]),
        ("GR00T", ["The files hold no statistics."]),
    ],
)
def test_a_page_says_what_the_files_lack(folder, format, said):
    text = words(page(folder, {"stats.json": SINGLE_FILES[format]}))
    assert [sentence for sentence in said if sentence not in text] == []
    assert "?" not in text
    assert not re.search(r"(\d+ (dimension|channel)s?) \1", text)


def test_unusual_episodes_and_large_numbers(folder):
    markup = page(folder, {"episodes.jsonl": listing(*range(400, 800, 20), 123_456)})
    assert "20 It is long: 123,456 frames, against 400 to 780 in the usual ones." in section(markup, "Episodes")
    assert "Frames 135,256" in words(markup)


def test_tasks_cameras_and_names_are_searched_and_figures_are_not(folder):
    headings = re.findall(r"<h2([^>]*)>(\w+)", page(folder, WHOLE))
    assert [title for attributes, title in headings if "exclude" not in attributes] == ["Tasks", "Cameras", "Features"]


def test_text_from_the_files_stays_text(folder):
    hostile = "<img src=x onerror=1> | *a* [b](c)"
    camera = {"dtype": "video", "shape": [4, 4, 3], "info": {"video.codec": hostile}}
    features = {hostile: camera, "action": {"dtype": "float32", "shape": [1], "names": [hostile]}}
    info = ARM["info.json"] | {"robot_type": hostile, "features": features | {"odd": {"dtype": hostile, "shape": []}}}
    markup = page(folder, {"info.json": info, "tasks.jsonl": lines([{"task_index": 0, "task": hostile}])})
    assert not re.search('<img|<em|href="c"', markup)
    assert words(markup).count(hostile) >= 7


def test_a_dataset_and_the_env_that_it_records_link_to_each_other(folder):
    folder.write("toy.json", SINGLE_FILES["Minari"] | {"env_spec": json.dumps({"id": "Pond-v1", "kwargs": {"a": 1}})})
    pages = site([read(folder, "toy.json")], working())
    assert "datasets/toy-random-v0/" in pages["envs/pond/Pond-v1/index.md"]
    assert "envs/pond/Pond-v1/" in pages["datasets/toy-random-v0/index.md"]
    assert "because it was recorded with a=1" in words(as_html(pages["datasets/toy-random-v0/index.md"]))


def test_the_list_sorts_actions_by_size_and_drops_empty_columns(folder):
    for size in (10, 9, 100):
        folder.write(f"{size}.json", {"norm_stats": {"actions": {"mean": [0] * size}}})
    datasets = read_all(folder, "10.json", "9.json", "100.json")
    assert [one.name for one in sorted(datasets, key=DATASET_COLUMNS["act_size"].sort_key)] == ["9", "10", "100"]
    pages = site(datasets)
    assert "| Dataset | Format | Action |" in pages["datasets/index.md"]
    assert "datasets/assets/rows.js" in pages


def test_the_sizes_in_the_list_count_the_slices_of_every_column(folder):
    def part(column, end):
        return {"start": 0, "end": end, "original_key": column}

    state = {"arm": part("observation.state", 4), "pose": part("observation.eef", 7)}
    folder.write("m.json", {"state": state, "action": {"token": part("action.token", 8), "hand": part("teleop", 3)}})
    dataset = read(folder, "m.json")
    assert [DATASET_COLUMNS[key].get(dataset) for key in ("state_size", "act_size")] == [11, 11]


def test_too_few_episodes_are_not_called_usual(folder):
    said = words(page(folder, WHOLE))
    assert "too few to judge" in said
    assert "No episode is unusual" not in said


def test_a_depth_map_is_not_said_to_hold_colours(folder):
    files = changed(ARM, "info.json/features/observation.images.top/info", {"is_depth_map": True, "depth_unit": "mm"})
    files["stats.json"]["observation.images.top"] = {"min": [[[0]]] * 3, "max": [[[900]]] * 3}
    said = words(page(folder, files))
    assert "depth in mm" in said
    assert "colour" not in said


def test_minaris_reference_scores_are_shown(folder):
    folder.write("toy.json", SINGLE_FILES["Minari"] | {"ref_min_score": -20.5, "ref_max_score": 3234})
    (text,) = (text for path, text in site([read(folder, "toy.json")]).items() if "random-v0" in path)
    assert "A return of -20.5 counts as 0, and 3,234 as 1" in words(as_html(text))
