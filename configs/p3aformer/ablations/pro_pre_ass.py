# Pro.+Pre.+Ass.: the whole of P3AFormer.
_base_ = "../../p3aformer_mot17.py"
