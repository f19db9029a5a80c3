import numpy as np
from scoring_cases import walker, write_rows, write_sequence
from toy_scenes import write_scene

from hipwa_mmtrack.datasets.box_episodes import BoxEpisodes, BoxVideos
from hipwa_mmtrack.datasets.painted_episodes import PaintedEpisodes
from hipwa_mmtrack.datasets.wardrobe import Look


def test_real_detections_take_the_identity_of_the_box_that_they_show(tmp_path):
    folder = write_sequence(tmp_path / "a", walker([1], 0) + walker([1], 9, left=100), length=1)
    write_rows(folder / "det" / "d.txt", [f"1,-1,{x},10,20,40,0.9" for x in (102, 300, 1)])
    (video,) = BoxVideos(str(tmp_path), detections="det/d.txt").videos
    assert video.detections[:, -1].tolist() == [9, -1, 0]


def test_blinded_detections_miss_the_object_behind_and_no_other(tmp_path):
    rows = ["1,1,10,10,40,80,1,1,1", "1,2,20,20,20,40,1,1,1", "1,3,200,20,20,40,1,1,1"]
    write_rows(write_sequence(tmp_path / "a", rows, length=1) / "det" / "d.txt", rows)
    videos = BoxVideos(str(tmp_path), detections="det/d.txt", blinded=0.5)
    draws = [videos.draw(np.random.default_rng(seed), 1) for seed in range(20)]
    assert {tuple(rows[:, -1]) for rows, _, _ in draws} == {(1, 2, 3), (1, 3)}
    assert {tuple(truth[:, -1]) for _, truth, _ in draws} == {(1, 2, 3)}


def test_episodes_keep_to_the_first_half_and_their_time_rises(tmp_path):
    write_sequence(tmp_path / "a", walker(range(1, 22), 1) + walker(range(22, 41), 2), length=40)
    episodes = BoxEpisodes(dict(a=dict(type="BoxVideos", data_root=str(tmp_path), half="train")))
    identities = set()
    for seed in range(40):
        episode = episodes.draw(np.random.default_rng(seed))
        rows = np.concatenate(episode.detections)
        assert (np.diff(episode.timestamps) > 0).all()
        assert (rows[:, 2:4] > rows[:, :2]).all()
        identities |= set(rows[:, 5])
    assert identities - {-1} == {1}


def test_a_painted_object_wears_one_look_wherever_it_goes(tmp_path):
    folder = str(write_scene(tmp_path / "a", length=30))
    episodes = PaintedEpisodes(
        dict(a=dict(type="Wardrobes", data_root=folder)),
        sources=dict(a=dict(type="BoxVideos", data_root=folder, strides=(1,))),
    )
    right = []
    for seed in range(10):
        episode = episodes.draw(np.random.default_rng(seed))
        colours = []
        for image, rows in zip(episode.images, episode.truth, strict=True):
            x, y = ((rows[:, :2] + rows[:, 2:4]) / 2).astype(int).T
            colours.append(image[y, x][rows[:, 5].argsort()].astype(float))
        distances = np.abs(np.array(colours)[:, :, None] - np.median(colours, 0)).sum(3)
        right.append((distances.argmin(2) == range(3)).mean())
    assert np.median(right) > 0.9  # but for teams in one kit, and pillars


def test_a_look_plays_forwards_and_backwards():
    look = Look(np.arange(3), frame_rate=2)
    assert [look.at(step / 2) for step in range(6)] == [2, 1, 0, 1, 2, 1]
