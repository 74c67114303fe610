"""The colours that pages and figures share."""

import colorsys

INK = "#22252a"
MUTED = "#666a70"
RULE = "#e2e0da"
ACCENT = "#2b64a3"
CAUTION = "#a85a14"  # whatever read the labels

# Middle tones, so that one set serves on paper and on a dark screen.
PALETTE = (
    *("#3f7cbf", "#e08a2e", "#3a9d78", "#d1524f", "#8d6bc2", "#c2a628"),
    *("#35aac4", "#d974ab", "#86ab3c", "#a06f4c", "#74879b", "#a8487f"),
)


def colour(number: int) -> str:
    """A colour for any cluster; past the palette, hues a golden angle apart in three tones."""
    if number < len(PALETTE):
        return PALETTE[number]
    lightness, saturation = ((0.62, 0.55), (0.42, 0.45), (0.53, 0.35))[number % 3]
    channels = colorsys.hls_to_rgb(number * 0.381966 % 1, lightness, saturation)
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in channels)
