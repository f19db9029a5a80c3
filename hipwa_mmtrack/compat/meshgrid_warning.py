"""mmdet calls `torch.meshgrid` in a way that warns, and that users can do nothing about."""

import warnings

warnings.filterwarnings("ignore", message="torch.meshgrid: in an upcoming release")
