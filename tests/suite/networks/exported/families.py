"""The families of networks that `export.py` writes, each at full size or tiny."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision import models
from torchvision.ops import Conv2dNormActivation


class UNet3d(nn.Module):
    """A U-Net as nnU-Net builds it, with strided and transposed convolutions."""

    def __init__(self, widths):
        super().__init__()
        pairs = list(pairwise(widths))
        self.first = self.block(1, widths[0], 1)
        self.down = nn.ModuleList(self.block(narrow, wide, 2) for narrow, wide in pairs)
        self.up = nn.ModuleList(nn.ConvTranspose3d(wide, narrow, 2, 2) for narrow, wide in pairs[::-1])
        self.merge = nn.ModuleList(self.block(2 * narrow, narrow, 1) for narrow, _ in pairs[::-1])
        self.head = nn.Conv3d(widths[0], 3, 1)

    @staticmethod
    def block(inputs, outputs, stride):
        def layer(inputs, stride):
            convolution = nn.Conv3d(inputs, outputs, 3, stride, 1)
            return [convolution, nn.InstanceNorm3d(outputs, affine=True), nn.LeakyReLU(0.01)]

        return nn.Sequential(*layer(inputs, stride), *layer(outputs, 1))

    def forward(self, image: Tensor) -> Tensor:
        levels = [self.first(image)]
        for down in self.down:
            levels.append(down(levels[-1]))
        features = levels.pop()
        for up, merge in zip(self.up, self.merge, strict=True):
            features = merge(torch.cat([up(features), levels.pop()], 1))
        return self.head(features)


class UNet2d(nn.Module):
    """A U-Net with group normalization and bilinear upsampling, for frames of any size."""

    def __init__(self, widths):
        super().__init__()
        pairs = list(pairwise(widths))
        self.first = self.block(1, widths[0])
        self.down = nn.ModuleList(self.block(narrow, wide) for narrow, wide in pairs)
        self.merge = nn.ModuleList(self.block(narrow + wide, narrow) for narrow, wide in pairs[::-1])
        self.head = nn.Conv2d(widths[0], 3, 1)

    @staticmethod
    def block(inputs, outputs):
        def layer(inputs, dilation, activation):
            convolution = nn.Conv2d(inputs, outputs, 3, padding=dilation, dilation=dilation)
            return [convolution, nn.GroupNorm(2, outputs), activation]

        return nn.Sequential(*layer(inputs, 1, nn.ReLU()), *layer(outputs, 2, nn.PReLU(outputs)))

    def forward(self, image: Tensor) -> Tensor:
        levels = [self.first(image)]
        for down in self.down:
            levels.append(down(functional.max_pool2d(levels[-1], 2)))
        features = levels.pop()
        for index, merge in enumerate(self.merge):
            skipped = levels.pop()
            # Both ways of aligning the corners are common.
            features = functional.interpolate(
                features, skipped.shape[2:], mode="bilinear", align_corners=index % 2 == 1
            )
            features = merge(torch.cat([features, skipped], 1))
        return self.head(features).softmax(1)


def with_silu(inputs, outputs, size=1, stride=1):
    return Conv2dNormActivation(inputs, outputs, size, stride, activation_layer=nn.SiLU)


class SplitStage(nn.Module):
    """Sends half of the channels through a residual pair of convolutions, and joins all the parts."""

    def __init__(self, inputs, outputs):
        super().__init__()
        half = outputs // 2
        self.enter = with_silu(inputs, outputs)
        self.pair = nn.Sequential(with_silu(half, half, 3), with_silu(half, half, 3))
        self.leave = with_silu(3 * half, outputs)

    def forward(self, features: Tensor) -> Tensor:
        kept, worked = self.enter(features).chunk(2, 1)
        return self.leave(torch.cat([kept, worked, worked + self.pair(worked)], 1))


class PoolPyramid(nn.Module):
    """Joins the results of three max pools in a row, which YOLO calls SPPF."""

    def __init__(self, width):
        super().__init__()
        self.enter = with_silu(width, width // 2)
        self.leave = with_silu(2 * width, width)

    def forward(self, features: Tensor) -> Tensor:
        levels = [self.enter(features)]
        for _ in range(3):
            levels.append(functional.max_pool2d(levels[-1], 5, 1, 2))
        return self.leave(torch.cat(levels, 1))


class Detector(nn.Module):
    """Gives a box, as shares of the frame's side, and the scores of its classes for each cell of two grids."""

    BINS = 4
    CLASSES = 3

    def __init__(self, width):
        super().__init__()
        self.fine = nn.Sequential(
            with_silu(3, width // 2, 3, 2), with_silu(width // 2, width, 3, 2), SplitStage(width, width)
        )
        self.coarse = nn.Sequential(with_silu(width, 2 * width, 3, 2), PoolPyramid(2 * width))
        self.neck = SplitStage(3 * width, width)
        outputs = 4 * self.BINS + self.CLASSES
        self.heads = nn.ModuleList([nn.Conv2d(width, outputs, 1), nn.Conv2d(2 * width, outputs, 1)])

    def decode(self, cells: Tensor) -> Tensor:
        batch, _, height, width = cells.shape
        sides, classes = cells.flatten(2).split([4 * self.BINS, self.CLASSES], 1)
        # The distance to each side of the box is the mean of a distribution over the bins.
        shares = sides.view(batch, 4, self.BINS, -1).transpose(2, 3).softmax(3)
        distances = (shares * torch.arange(self.BINS, dtype=cells.dtype)).sum(3)
        rows, columns = torch.meshgrid(torch.arange(height), torch.arange(width), indexing="ij")
        centers = torch.stack([columns, rows]).view(1, 2, -1).to(cells.dtype) + 0.5
        first, last = centers - distances[:, :2], centers + distances[:, 2:]
        boxes = torch.cat([(first + last) / 2, last - first], 1) / width
        return torch.cat([boxes, classes.sigmoid()], 1)

    def forward(self, image: Tensor) -> Tensor:
        fine = self.fine(image)
        coarse = self.coarse(fine)
        fine = self.neck(torch.cat([functional.interpolate(coarse, scale_factor=2.0), fine], 1))
        return torch.cat([self.decode(self.heads[0](fine)), self.decode(self.heads[1](coarse))], 2)


def classifier(width):
    return [nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(width, 10)]


def tiny_resnet():
    shortcut = Conv2dNormActivation(6, 12, 1, 2, activation_layer=None)
    blocks = [models.resnet.BasicBlock(6, 6), models.resnet.BasicBlock(6, 12, 2, shortcut)]
    return nn.Sequential(Conv2dNormActivation(3, 6, 7, 2), nn.MaxPool2d(3, 2, 1), *blocks, *classifier(12))


def tiny_mobilenet_v2():
    block = models.mobilenetv2.InvertedResidual
    first = Conv2dNormActivation(3, 8, 3, 2, activation_layer=nn.ReLU6)
    return nn.Sequential(first, block(8, 6, 1, 1), block(6, 8, 2, 4), block(8, 8, 1, 4), *classifier(8))


def tiny_mobilenet_v3():
    block = models.mobilenetv3.InvertedResidualConfig
    blocks = [block(8, 3, 16, 8, True, "RE", 2, 1, 1.0), block(8, 5, 24, 8, True, "HS", 1, 1, 1.0)]
    return models.MobileNetV3(blocks, last_channel=16, num_classes=10)


def transformer(side, patch, layers, heads, width):
    return models.VisionTransformer(side, patch, layers, heads, width, 2 * width, num_classes=10)


def timm_transformer(side, patch, layers, heads, width):
    return timm.models.VisionTransformer(
        side, patch, num_classes=10, embed_dim=width, depth=layers, num_heads=heads, mlp_ratio=2
    )


@dataclass(frozen=True)
class Family:
    name: str
    build: Callable[[], nn.Module]
    shape: tuple[int, ...]
    any_size: bool = False


FULL_SIZE = [
    Family("resnet", models.resnet18, (1, 3, 224, 224)),
    Family("mobilenet-v2", models.mobilenet_v2, (1, 3, 224, 224)),
    Family("mobilenet-v3", models.mobilenet_v3_small, (1, 3, 224, 224)),
    Family("unet-3d", lambda: UNet3d([8, 16, 32, 64]), (1, 1, 32, 40, 48)),
    Family("transformer", lambda: transformer(128, 16, 4, 3, 96), (1, 3, 128, 128)),
    Family("timm-transformer", lambda: timm_transformer(128, 16, 4, 3, 96), (1, 3, 128, 128)),
    Family("unet-2d", lambda: UNet2d([16, 32, 64, 128]), (1, 1, 96, 128), any_size=True),
    Family("detector", lambda: Detector(32), (1, 3, 160, 160)),
]

TINY = [
    Family("resnet", tiny_resnet, (1, 3, 33, 40)),
    Family("mobilenet-v2", tiny_mobilenet_v2, (1, 3, 24, 30)),
    Family("mobilenet-v3", tiny_mobilenet_v3, (1, 3, 32, 27)),
    Family("unet-3d", lambda: UNet3d([3, 6]), (1, 1, 8, 10, 12)),
    Family("transformer", lambda: transformer(16, 4, 1, 2, 12), (1, 3, 16, 16)),
    Family("timm-transformer", lambda: timm_transformer(16, 4, 1, 2, 12), (1, 3, 16, 16)),
    Family("unet-2d", lambda: UNet2d([4, 6, 8]), (1, 1, 20, 28), any_size=True),
    Family("detector", lambda: Detector(8), (1, 3, 32, 32)),
]
