"""XML, parsed without entities, DTDs or the network, and within libxml2's depth limit of 256."""

from lxml import etree

from ingest_pipeline.reading.errors import Unreadable, damaged

Element = etree._Element


def parse(data: bytes) -> Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise damaged(f"the XML is cut short, broken or nested too deeply at line {error.lineno}") from error
    if next(root.iter(etree.Entity), None) is not None:
        raise Unreadable(
            "over-limit", "the XML uses entities of its own, which no export does. Send the original file."
        )
    return root


def line_of(element: Element) -> int:
    line: object = element.sourceline
    assert isinstance(line, int)
    # Past line 65,535, libxml2 gives the line on which the element's first text ends.
    return line if line < 65_535 else line - (element.text or "").count("\n")
