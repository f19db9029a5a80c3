import pytest
from scoring_cases import walker, write_rows, write_sequence

from hipwa_mmtrack.errors import InputError
from hipwa_mmtrack.io.sequences import find_sequences, half_range, read_sequence


def add_images(folder, *names):
    for name in names:
        write_rows(folder / name, [])


def test_seqinfo_describes_the_sequence(tmp_path):
    fields = "imDir=frames\r\nframeRate=29.97\r\nseqLength=2\r\nimWidth=64\r\nimHeight=48"
    write_rows(tmp_path / "seqinfo.ini", ["\ufeff[Sequence]", "name=another", fields])
    add_images(tmp_path / "frames", "10.jpg", "2.jpg", "thumbnail.jpg")
    sequence = read_sequence(tmp_path)
    assert (sequence.name, sequence.length) == (tmp_path.name, 2)
    assert (sequence.frame_rate, sequence.size) == (29.97, (64, 48))
    assert [path.name for path in sequence.image_paths] == ["2.jpg", "10.jpg"]
    assert sequence.ground_truth_path is None


def test_without_seqinfo_the_length_comes_from_images_or_else_boxes(tmp_path):
    write_rows(tmp_path / "gt" / "gt.txt", walker([2], 1))
    write_rows(tmp_path / "det" / "det.txt", walker([3], -1, tail="93.6"))
    sequence = read_sequence(tmp_path)
    assert (sequence.length, sequence.length_is_guessed, sequence.frame_rate) == (3, True, None)
    add_images(tmp_path / "img1", "1.png", "2.png", "3.png", "4.png")
    sequence = read_sequence(tmp_path)
    assert (sequence.length, sequence.length_is_guessed) == (4, False)


def test_a_missing_frame_is_refused(tmp_path):
    write_sequence(tmp_path, [], length=3)
    add_images(tmp_path / "img1", "1.jpg", "3.jpg")
    with pytest.raises(InputError, match=r"2 images, but seqLength in seqinfo\.ini is 3"):
        read_sequence(tmp_path)


@pytest.mark.parametrize("field", ["frameRate=fast", "frameRate=0", "imWidth=99999", "nonsense"])
def test_a_faulty_seqinfo_is_one_line_that_names_it(tmp_path, field):
    write_rows(tmp_path / "seqinfo.ini", ["[Sequence]", field])
    with pytest.raises(InputError, match=rf"seqinfo\.ini: .*{field.split('=')[0]}.*\Z"):
        read_sequence(tmp_path)


def test_find_takes_one_sequence_or_a_folder_of_them(tmp_path):
    (tmp_path / "notes").mkdir()
    with pytest.raises(InputError, match="no sequence here"):
        find_sequences(tmp_path)
    for name in ("b", "a [1]"):
        write_sequence(tmp_path / name, [], length=1)
    assert [sequence.name for sequence in find_sequences(tmp_path)] == ["a [1]", "b"]
    assert [sequence.name for sequence in find_sequences(tmp_path / "a [1]")] == ["a [1]"]


@pytest.mark.parametrize(("length", "first_validation_frame"), [(600, 302), (525, 264), (1, 2)])
def test_validation_starts_where_the_field_starts_it(length, first_validation_frame):
    assert half_range(length, "train") == range(first_validation_frame - 1)
    assert half_range(length, "val") == range(first_validation_frame - 1, length)
    assert half_range(length, None) == range(length)
