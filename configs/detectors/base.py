# HiPWA on MOT17, under one key: two bases may not share a key, and mmdet's configs use them all.
_base_ = "../hipwa_mot17.py"

hipwa = dict(_base_, load_from=None, _delete_=True)
_base_.clear()
