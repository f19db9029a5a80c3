import torch

from hipwa_mmtrack.compat.narrow_convolutions import unstride_narrow_convolutions


def test_the_result_is_the_same_and_the_gradient_is_right():
    conv = torch.nn.Conv2d(8, 16, 1, stride=2).to(memory_format=torch.channels_last)
    images = torch.randn(3, 8, 25, 40).to(memory_format=torch.channels_last)
    expected = conv(images)
    unstride_narrow_convolutions(conv)
    torch.testing.assert_close(conv(images), expected)
    conv(images).sum().backward()
    sums = images[..., ::2, ::2].sum((0, 2, 3))
    torch.testing.assert_close(conv.weight.grad[0].flatten(), sums, atol=1e-3, rtol=0)
