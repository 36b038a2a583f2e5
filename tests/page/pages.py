"""Ways to look at an open report."""

import io
from urllib.parse import urlsplit

import numpy as np
from PIL import Image, ImageColor

from helpers import SCENES, at, cube, prim, stage

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
CONVERSION = SCENES / "conversion/source", SCENES / "conversion/converted"
DOOR = CONVERSION[0] / "door.x3d", CONVERSION[1] / "door.usda"


def references_to_one_fault(write, count):
    """A stage that refers many times to a part whose centre of mass lies outside it."""
    body = cube("base", 0, "point3f physics:centerOfMass = (0, 0, 3)")
    write("part.usda", stage(prim("Xform", "Part", "", body)))
    reference = "references = @part.usda@</Part>"
    uses = (prim("Xform", f"p{n}", "", at(n, 0, 0), metadata=reference) for n in range(count))
    return write("stage.usda", stage(*uses))


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def rows(page, selector):
    return [row.locator("th, td").all_text_contents() for row in page.locator(selector).all()]


def address_of(page):
    return "#" + urlsplit(page.url).fragment


def choose(page, text):
    page.locator(".finding .item", has_text=text).first.click()


def from_viewer(page, expression):
    """Evaluates JavaScript that uses `viewer`, once the picture is drawn."""
    page.wait_for_selector("#picture[aria-busy=false]")
    return page.evaluate(f"""async () => {{
        const {{ viewer }} = await import("picture.js");
        do await new Promise(requestAnimationFrame); while (!viewer.deck.isInitialized);
        await new Promise(requestAnimationFrame);
        return {expression};
    }}""")


def camera(page):
    return from_viewer(page, "viewer.camera")


def layers(page):
    """The data of each layer that has any, by the layer's name. A surface gives its paths."""
    return dict(
        from_viewer(
            page,
            """viewer.deck.props.layers.filter(layer => layer.props.data.length)
                .map(({ id, props }) => [id, props.data.map(item => item.path ?? item)])""",
        )
    )


def pixels(page):
    """(height, width, 3) of the canvas, without the buttons that lie over it."""
    camera(page)
    shot = page.locator("#view").screenshot(style="#stage > :not(#view) { display: none }")
    return np.asarray(Image.open(io.BytesIO(shot)).convert("RGB"), float)


def share_in(page, colour):
    """The share of the canvas that has the hue of one of the theme's colours, however it is lit."""
    value = page.evaluate(f"getComputedStyle(document.body).getPropertyValue('--{colour}')")
    wanted, found = np.array(ImageColor.getrgb(value), float), pixels(page)
    cosines = found @ wanted / (np.linalg.norm(found, axis=2) * np.linalg.norm(wanted) + 1e-9)
    return (cosines > 0.995).mean()
