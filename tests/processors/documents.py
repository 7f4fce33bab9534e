"""Small PDF and Word files, made as tests need them."""

import io

FONTS = {"body": "Helvetica", "bold": "Helvetica-Bold", "code": "Courier"}


def draw_line(text, y, x=72, size=10, font="body"):
    """The drawing commands for one line of a PDF page."""
    return f"BT /{font} {size} Tf {x} {y} Td ({text}) Tj ET\n"


def draw_column(lines, y=700, **style):
    return "".join(draw_line(text, y - 12 * number, **style) for number, text in enumerate(lines))


def build_pdf(*pages, info="", trailer=""):
    fonts = "".join(
        f"/{key} <</Type/Font/Subtype/Type1/BaseFont/{name}>>" for key, name in FONTS.items()
    )
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 612 792]>>",
        f"<<{info}>>",
    ]
    for page in pages:
        contents = f"/Contents {len(objects) + 2} 0 R"
        objects.append(f"<</Type/Page/Parent 2 0 R/Resources<</Font<<{fonts}>>>>{contents}>>")
        objects.append(f"<</Length {len(page)}>>\nstream\n{page}\nendstream")
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, source in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{source}\nendobj\n"
    end = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R/Info 3 0 R{trailer}>>\n"
    return f"{body}{table}{end}startxref\n{len(body)}\n%%EOF\n".encode("latin-1")


def serialize_docx(document):
    """The bytes of a python-docx document."""
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()
