"""Give the PDF the parts of the site, and its front page as one chapter."""

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util import texescape


def arrange(app: Sphinx, book: nodes.document, root: str) -> None:
    """Rearrange the single tree into which the LaTeX builder has gathered the pages."""
    if app.builder.format != "latex":
        return
    front = book.next_node(nodes.section)
    title, *rest = front.children
    parts = [node for node in rest if "toctree-wrapper" in node["classes"]]
    # Left as they are, the front page's sections would each become a chapter.
    introduction = nodes.section("", nodes.title(text="Introduction"))
    introduction += [node for node in rest if node not in parts]
    # It is chapter 0, so that the others keep their numbers from the site.
    counter = nodes.raw(text=r"\setcounter{chapter}{-1}", format="latex")
    front[:] = [title, counter, introduction]
    toctrees = app.env.get_doctree(root).findall(addnodes.toctree)
    for part, toctree in zip(parts, toctrees, strict=True):
        if caption := toctree.get("caption"):
            heading = rf"\part{{{texescape.escape(caption, app.config.latex_engine)}}}"
            front += nodes.raw(text=heading, format="latex")
        front += part
