import numpy as np
from scoring_cases import walker, write_rows, write_sequence

from hipwa_mmtrack.datasets.box_episodes import BoxEpisodes, BoxVideos


def test_real_detections_take_the_identity_of_the_box_that_they_show(tmp_path):
    folder = write_sequence(tmp_path / "a", walker([1], 0) + walker([1], 9, left=100), length=1)
    write_rows(folder / "det" / "d.txt", [f"1,-1,{x},10,20,40,0.9" for x in (102, 300, 1)])
    (video,) = BoxVideos(str(tmp_path), detections="det/d.txt").videos
    assert video.detections[:, -1].tolist() == [9, -1, 0]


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
