"""The parts of a small Excel workbook, whose first sheet is not its first part."""

SHEET = """\
<worksheet xmlns="x"><sheetData>
<row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="inlineStr"><is><t>corrAns</t></is></c>
<c r="C1" t="s"><v>1</v></c></row>
<row r="2"><c r="A2" t="s"><v>2</v></c><c r="B2" t="str"><f>A1</f><v>j</v></c>
<c r="C2"><v>0.10000000000000001</v></c><c r="D2" s="1"/></row>
<row r="4"><c r="A4" t="b"><v>1</v></c><c r="C4"><v>1E-3</v></c></row>
<row r="5"><c r="F5" t="str"><v>a note</v></c></row>
</sheetData></worksheet>"""


def create_workbook_parts(sheet=SHEET):
    return {
        "xl/workbook.xml": '<workbook><sheet r:id="b"/><sheet r:id="a"/></workbook>',
        "xl/_rels/workbook.xml.rels": '\ufeff<?xml version="1.0"?><Relationships>'
        '<Relationship Id="a" Target="worksheets/sheet1.xml"/>'
        '<Relationship Id="b" Target="/xl/worksheets/sheet2.xml"/>'
        '<Relationship Id="c" Type="r/sharedStrings" Target="sharedStrings.xml"/></Relationships>',
        "xl/sharedStrings.xml": "<sst><si><t>word</t></si><si><t>size</t></si>"
        '<si><r><t>a, "b"</t></r><r><t> &amp; é</t></r><rPh><t>x</t></rPh></si></sst>',
        "xl/worksheets/sheet2.xml": sheet,
    }
