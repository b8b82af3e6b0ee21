import re

import pytest

import bayesnets as bn
from tests.formats.models import entry, read_text

XMLBIF = """<BIF VERSION="0.3"><NETWORK>
<VARIABLE TYPE="nature"><NAME> A </NAME><OUTCOME>n</OUTCOME><OUTCOME>é&amp;</OUTCOME></VARIABLE>
<VARIABLE><NAME>B</NAME><OUTCOME>n</OUTCOME><OUTCOME><![CDATA[<y>]]></OUTCOME></VARIABLE>
<DEFINITION><FOR>A</FOR><TABLE>0.5 <!-- half --> 0.5</TABLE></DEFINITION>
<DEFINITION><FOR>B</FOR><GIVEN>A</GIVEN>
<TABLE>0.9 0.1
0.2 0.8</TABLE></DEFINITION>
</NETWORK></BIF>"""
XDSL = """<smile><nodes>
<cpt id="A"><state id="n"/><state id="y"/><probabilities>0.5 0.5</probabilities></cpt>
{}
</nodes></smile>"""
GATE = """<deterministic id="B"><state id="off"/><state id="on"/><parents>A</parents>
<resultingstates>{}</resultingstates></deterministic>"""


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m.xml", XMLBIF),
        ("weka.bif", '<?xml version="1.0"?>' + XMLBIF),
        ("m.xml", XMLBIF.replace("<BIF", '<BIF xmlns="urn:bif"')),
        ("m.xml", re.sub("<(/?)(?=[A-Z])", r"<\1b:", XMLBIF).replace("VERS", 'xmlns:b="b" VERS')),
        ("m.xml", ('<?xml version="1.0" encoding="ISO-8859-1"?>' + XMLBIF).encode("latin-1")),
        ("m.xml", XMLBIF.encode("utf-16")),
        ("m.xml", '<!DOCTYPE BIF SYSTEM "absent.dtd">' + XMLBIF),
    ],
    ids=["plain", "named bif", "namespace", "prefix", "latin-1", "utf-16", "outer DTD"],
)
def test_xmlbif_has_the_childs_state_fastest(tmp_path, name, text):
    model, notes = read_text(tmp_path, name, text)
    assert (entry(model, "B", A="é&", B="n"), notes) == (0.2, ())


def test_the_first_xmlbif_has_the_childs_state_slowest(tmp_path):
    text = '<?XML VERSION="1.0"?>' + XMLBIF.replace(' VERSION="0.3"', "")
    text = text.replace("OUTCOME", "VALUE").replace("DEFINITION", "PROBABILITY")
    model, notes = read_text(tmp_path, "m.xml", text.replace("0.1\n0.2", "0.2 0.1"))
    assert (entry(model, "B", A="é&", B="n"), notes) == (0.2, ())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"nature"', '"decision"', "line 2: .* decision node 'A'"),
        ("0.8", "O.8", "line 7: Expected a number"),
        (" 0.8", "", "line 6: .* 3 entries, but needs 4"),
        ("<FOR>A</FOR>", "", "line 4: <definition> needs one <for>"),
        ("<GIVEN>A</GIVEN>", "<GIVEN>A</GIVEN><ENTRY/>", "line 5: Cannot read <entry>"),
        ("<GIVEN>A", "<GIVEN>B", "line 5: .* lists a variable twice"),
        ("</NETWORK>", "</NETWORK><NETWORK/>", "line 1: <bif> needs one <network>, but has 2"),
        ("</NETWORK>", "</NETWORKS>", "line 8: Not sound XML"),
    ],
)
def test_a_mistake_in_xmlbif_is_refused_at_its_line(tmp_path, old, new, message):
    with pytest.raises(bn.InvalidInput, match=f"m.xml, {message}"):
        read_text(tmp_path, "m.xml", XMLBIF.replace(old, new))


@pytest.mark.parametrize(
    "doctype",
    ['[<!ENTITY a "aaaa"><!ENTITY x "&a;&a;&a;">]', '[<!ENTITY x SYSTEM "{}">]', 'SYSTEM "{}"'],
)
def test_entities_are_neither_expanded_nor_fetched(tmp_path, doctype):
    other = tmp_path / "other.dtd"
    other.write_text('<!ENTITY x "private">')
    text = f"<!DOCTYPE BIF {doctype.format(other.as_uri())}>" + XMLBIF.replace("&amp;", "&x;")
    with pytest.raises(bn.InvalidInput, match="The entity '[ax]'"):
        read_text(tmp_path, "m.xml", text)


@pytest.mark.parametrize(("count", "message"), [(10**5, "100 levels"), (5 * 10**6, "4,194,304")])
def test_deep_nesting_and_endless_tags_are_refused(tmp_path, count, message):
    with pytest.raises(bn.TooLarge, match=message):
        read_text(tmp_path, "m.xdsl", "<a>" * count)


def test_a_deterministic_node_gets_a_table(tmp_path):
    model, _ = read_text(tmp_path, "m.xdsl", XDSL.format(GATE.format("on off")))
    assert model.families[1].table.tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("node", "message"),
    [
        ('<noisymax id="N"/>', "line 3: .* noisy-MAX node 'N'"),
        ('<equation id="E"/>', "line 3: .* equation node 'E'"),
        ('<cpt id="T" dynamic="plate"/>', "line 3: .* temporal node 'T'"),
        ("<cpt/>", "line 3: <cpt> needs the attribute 'id'"),
        (GATE.format("on"), "line 4: 'B' needs 2 resulting states"),
        (GATE.format("on dim"), "line 4: 'dim' is not a state of 'B'"),
    ],
)
def test_what_xdsl_holds_and_we_cannot_is_refused_by_name(tmp_path, node, message):
    with pytest.raises(bn.InvalidInput, match=f"m.xdsl, {message}"):
        read_text(tmp_path, "m.xdsl", XDSL.format(node))
