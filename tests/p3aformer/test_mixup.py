import numpy as np
import pytest
from tiny_runs import SIZE, write_mot_sequence

import hipwa_mmtrack.plugin  # noqa: F401
from hipwa_mmtrack.datasets.clip_dataset import ClipDataset


@pytest.fixture
def dataset(tmp_path):
    write_mot_sequence(tmp_path / "clip", 8)
    sources = dict(clip=dict(type="LabelledVideos", data_root=str(tmp_path)))
    return lambda **settings: ClipDataset(sources, 2, SIZE, dict(scale=(1, 1)), **settings)


def test_mixup_blends_the_same_two_clips_in_every_frame(dataset):
    plain, rng = dataset(), np.random.default_rng(0)
    first = plain.draw(rng)
    rng.random()  # the toss for MixUp, which a data set without it must not make
    second = plain.draw(rng)

    mixed = dataset(mixup=1).draw(np.random.default_rng(0))
    assert not np.array_equal(first.images, second.images)
    assert np.array_equal(mixed.images, np.mean([first.images, second.images], axis=0))
    assert np.array_equal(mixed.boxes, np.r_[first.boxes, second.boxes])
    assert mixed.ids.tolist() == [0, 1, 0, 1, 2, 3, 2, 3]
    assert mixed.frames.tolist() == [0, 0, 1, 1] * 2
