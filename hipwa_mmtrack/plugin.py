"""Importing this registers every module with the hosts. Configs name it in `custom_imports`."""

import hipwa_mmtrack.compat.config_packages
import hipwa_mmtrack.compat.cpu_amp
import hipwa_mmtrack.compat.cpu_ranks
import hipwa_mmtrack.compat.cuda_only_ops
import hipwa_mmtrack.compat.deformable_attention
import hipwa_mmtrack.compat.meshgrid_warning
import hipwa_mmtrack.compat.ssd_head
import hipwa_mmtrack.datasets.box_episodes
import hipwa_mmtrack.datasets.clip_dataset
import hipwa_mmtrack.datasets.painted_episodes
import hipwa_mmtrack.datasets.sequences
import hipwa_mmtrack.datasets.stills
import hipwa_mmtrack.datasets.transforms
import hipwa_mmtrack.datasets.videos
import hipwa_mmtrack.datasets.zipped
import hipwa_mmtrack.engine.checkpoints
import hipwa_mmtrack.engine.finite_guard
import hipwa_mmtrack.engine.metric
import hipwa_mmtrack.engine.test_loop
import hipwa_mmtrack.engine.train_loop
import hipwa_mmtrack.hosts.samples
import hipwa_mmtrack.models.bifpn
import hipwa_mmtrack.models.centernet_head
import hipwa_mmtrack.models.hipwa.colour
import hipwa_mmtrack.models.hipwa.encoder
import hipwa_mmtrack.models.hipwa.estimator
import hipwa_mmtrack.models.hipwa.estimator_learner
import hipwa_mmtrack.models.hipwa.head
import hipwa_mmtrack.models.hipwa.model
import hipwa_mmtrack.models.hipwa.motion
import hipwa_mmtrack.models.hipwa.motion_learner
import hipwa_mmtrack.models.hipwa.trunk
import hipwa_mmtrack.models.p3aformer.head
import hipwa_mmtrack.models.p3aformer.model
import hipwa_mmtrack.models.p3aformer.pixel_decoder
import hipwa_mmtrack.models.p3aformer.propagation
import hipwa_mmtrack.models.p3aformer.roi_head
import hipwa_mmtrack.trackers.pixel_wise
import hipwa_mmtrack.trackers.sliding_window  # noqa: F401
from hipwa_mmtrack.hosts.mmtrack import register_with_mmtrack

register_with_mmtrack()
