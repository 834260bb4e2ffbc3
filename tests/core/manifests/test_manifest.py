import cv2
import pytest

from core.errors import VillusError
from core.labels import Label
from core.manifests.frames import read_frames
from core.manifests.manifest import Sample, read_manifests, sequences
from core.training.model_labelled import traced_bodies
from tests.pictures import mucosa
from tests.studies import index_in, make_video


@pytest.fixture
def read(tmp_path):
    (tmp_path / "in").mkdir()
    cv2.imwrite(str(tmp_path / "in" / "a.png"), mucosa())

    def read(text):
        (tmp_path / "frames.csv").write_bytes(text.encode())
        return read_manifests([tmp_path / "frames.csv"])

    return read


@pytest.mark.parametrize(
    "text",
    [
        "path,group,labels,bile\nin/a.png,g,erosion;foreign_body,1\n",
        "\ufeffOur frames\r\n\r\nLabels;Path; Group;BILE\r\n;;;\r\n"
        '"Erosion; Foreign body";in\\a.png;g ;1,0',
        "path\tgroup\tlabels\tbile\tnote\nin/a.png\tg\tEROSION,foreign-body\t1.0\n\n",
        'sep=;\npath;group;labels;bile\nin/a.png;g;"Erosion\nForeign body.";TRUE\n',
        '"","path","group","labels","bile","frame"\n"1","in/a.png","g","erosion|foreign_body",1,NA',
    ],
)
def test_a_manifest_reads_the_same_however_it_was_saved(read, tmp_path, text):
    [sample] = read(text)
    assert (sample.path, sample.group, sample.index) == (tmp_path / "in" / "a.png", "g", 0)
    assert sample.labels == {Label.EROSION, Label.FOREIGN_BODY}
    assert sample.contents == {Label.BILE: True}


@pytest.mark.parametrize(
    "cell", ["1200", "1200.00", "1,200", "1.200", "1\xa0200", "1’200", "1.200,0"]
)
def test_a_frame_number_may_have_its_thousands_marked(read, cell):
    [sample] = read(f"path;group;labels;frame\nin/a.png;g;normal;{cell}")
    assert sample.index == 1199


@pytest.mark.parametrize("cell", ["1 2.5 30 40", "1 2,5 30 40", "1,2.5,30,40", "[1, 2.5, 30, 40]"])
def test_a_box_is_read_with_any_usual_separator(read, cell):
    [sample] = read(f"path;group;labels;box\nin/a.png;g;ulcer;{cell}")
    assert sample.box == (1, 2.5, 30, 40)


def test_a_label_is_known_by_its_name_or_its_caption_in_any_case(read):
    names = [name for label in Label for name in (label.upper(), label.caption)]
    samples = read("\n".join(["path,group,labels", *(f"in/a.png,g,{name}" for name in names)]))
    assert [sample.labels for sample in samples] == [{label} for label in Label for _ in range(2)]


def test_a_name_typed_in_two_ways_is_one_source_group_or_sequence(read):
    rows = ["KVASIR,zoe\u0308 ng,S1", "Kvasir,Zoë Ng,s1", "Kvasir,Zoë Ng,s1", "Kvasir.,ZOË  NG,s1"]
    samples = read(
        "\n".join(["source,group,sequence,path,labels", *(f"{row},in/a.png,ulcer" for row in rows)])
    )
    assert {(s.source, s.group, s.sequence, s.fold) for s in samples} == {
        ("Kvasir", "Zoë Ng", "s1", 0)
    }


def test_a_file_is_found_however_its_accents_are_stored(read, tmp_path):
    (tmp_path / "Müller.png").touch()
    [sample] = read("path,group,labels\nMu\u0308ller.png,g,normal")
    assert sample.path.samefile(tmp_path / "Müller.png")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "no column named 'path'"),
        ("path,labels\nin/a.png,normal", "no column named 'group'"),
        ("path,group,labels", "lists no frames"),
        ("path,group,labels\nin/b.png,g,normal", "line 2: there is no file"),
        ("path,group,labels\n\nin/a.png,g,tumour", "line 3: 'tumour' is not a label"),
        ("path,group,labels\nin/a.png,g,", "'labels' is empty"),
        ("path,group,labels\nin/a.png,g,;", "'labels' is empty"),
        ("path;group;labels\nin/a.png;g;ulcer;polyp", "more cells than columns"),
        ("path,group,labels,frame\nin/a.png,g,normal,0", "'frame' is '0'"),
        ("path,group,labels,frame\nin/a.png,g,normal,1.000", "'frame' is '1.000'"),
        ("path,group,labels,frame\nin/a.png,g,normal,1.2E+04", "'frame' is '1.2E"),
        ("path,group,labels,bile\nin/a.png,g,normal,2", "Give 0 or 1"),
        ("path,group,labels,box\nin/a.png,g,normal,1 2 3", "four numbers"),
        ("path,group,labels,fold\nin/a.png,g,normal,0\nin/a.png,g,normal,1", "folds 0 and 1"),
    ],
)
def test_a_fault_is_named_with_its_line(read, text, problem):
    with pytest.raises(VillusError, match=problem):
        read(text)


def test_what_nobody_judged_is_unknown_and_not_absent(read):
    ulcer, lesion, pill = read(
        "path,group,labels,bile\nin/a.png,g,ulcer,0\nin/a.png,g,lesion,\nin/a.png,g,foreign_body,"
    )
    asked = (Label.LESION, Label.EROSION, Label.BILE, Label.NORMAL)
    assert [ulcer.truth(label) for label in asked] == [True, False, False, False]
    assert [lesion.truth(label) for label in asked] == [True, None, None, False]
    assert [pill.truth(label) for label in asked] == [False, False, None, True]


def test_further_findings_are_kept_by_name_though_they_be_no_labels(read):
    listed, plain = read(
        "path,group,labels,also\nin/a.png,g,ulcer,Lymph follicle; polyp\nin/a.png,g,ulcer,"
    )
    assert (listed.also, listed.labels) == ({"lymph_follicle", "polyp"}, {Label.ULCER})
    assert plain.also == set()


def test_without_folds_a_rare_labels_groups_are_dealt_apart(read):
    rows = [f"in/a.png,{group:02},{'normal' if group % 5 else 'polyp'}" for group in range(15)]
    samples = read("\n".join(["path,group,labels", *rows, *rows]))
    assert len({(sample.group, sample.fold) for sample in samples}) == 15
    assert len({sample.fold for sample in samples if sample.truth(Label.POLYP)}) == 3


def test_a_sequence_is_put_in_frame_order_and_stays_within_its_group(tmp_path):
    rows = [(2, "a", "1"), (1, "a", "1"), (3, "b", "1"), (4, "a", None)]
    samples = [Sample(tmp_path, index, group=group, sequence=name) for index, group, name in rows]
    assert sequences(samples) == [[1, 0], [2]]


def test_a_frame_past_the_end_of_its_file_is_reported(read):
    frames = read_frames(read("path,group,labels,frame\nin/a.png,g,normal,\nin/a.png,g,normal,2"))
    assert next(frames).pixels.shape == (256, 256, 3)
    with pytest.raises(VillusError, match="Frame 2 of"):
        next(frames)


def test_a_videos_frames_are_read_by_number_and_need_one(read, tmp_path):
    make_video(tmp_path / "v.mp4")
    frames = read_frames(read("path,group,labels,frame\nv.mp4,g,normal,25\nv.mp4,g,normal,1"))
    assert [index_in(frame.pixels) for frame in frames] == [24, 0]
    with pytest.raises(VillusError, match="holds 30 frames"):
        next(read_frames(read("path,group,labels\nv.mp4,g,normal")))


def test_traces_belong_to_a_files_content_and_not_its_name(capsule, tmp_path):
    worm = frozenset({Label.HOOKWORM})
    real = capsule / "stills" / "aiims" / "worm1_399.jpg"
    cv2.imwrite(str(tmp_path / real.name), mucosa())
    assert len(traced_bodies(Sample(real, labels=worm))) == 1
    assert traced_bodies(Sample(tmp_path / real.name, labels=worm)) is None
