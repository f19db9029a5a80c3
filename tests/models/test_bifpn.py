import torch

from hipwa_mmtrack.models.bifpn import BiFPNNeck, FusionNode


def test_a_node_takes_the_weighted_mean_and_ignores_negative_weights():
    node = FusionNode(3, 2, dict(type="GN", num_groups=1))
    node.conv = torch.nn.Identity()
    node.weights.data = torch.tensor([3.0, 1, -2])
    fused = node(*(torch.full((1, 2, 1, 1), value) for value in (4.0, 8.0, 100.0)))
    torch.testing.assert_close(fused, torch.full((1, 2, 1, 1), 5.0), atol=1e-3, rtol=0)


def test_every_level_hears_from_every_input_at_odd_sizes():
    neck = BiFPNNeck([2, 3, 4, 5], 8, num_layers=1, norm_cfg=dict(type="GN", num_groups=1))
    sides = [(1, 2, 50), (1, 3, 25), (1, 4, 13), (1, 5, 7)]
    inputs = [torch.randn(*shape, shape[-1], requires_grad=True) for shape in sides]
    outputs = neck(inputs)
    assert [output.shape[-1] for output in outputs] == [25, 13, 7, 4, 2]
    for output in outputs:
        gradients = torch.autograd.grad(output[0, 0].sum(), inputs[1:], retain_graph=True)
        assert all(gradient.abs().sum() > 0 for gradient in gradients)
