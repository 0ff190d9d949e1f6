"""Small fictional lists in each publisher's layout, and a local server to publish them."""

import json
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

NULLS = ",-0- " * 7
OFAC_CSV = {
    "SDN.CSV": (
        f'11,"VORTANE METALS LTD",-0- ,"ALPHA] [BETA"{NULLS},"Registration Number 20481673 (Cyprus); Email Addr"\r\n'
        f'12,"KORVANE, Ilsabet","individual","ALPHA"{NULLS},"nationality Malta; a.k.a. \'Ilsa\'."\r\n\x1a'
    ),
    "ALT.CSV": '11,1,"aka","VORTANE ALLOYS",-0- \r\n99,2,"aka","ORPHANED NAME",-0- \r\n\x1a',
    "ADD.CSV": '11,1,"17 Harbour Street","Skelby","United Kingdom",-0- \r\n12,2,-0- ,-0- ,"Spain",-0- \r\n\x1a',
    "SDN_COMMENTS.CSV": "11,\"ess desk@vortane.example; a.k.a. 'VML'.\"\r\n",
}
OFAC_XML = """<?xml version="1.0"?><sdnList xmlns="urn:any">
<publshInformation><Publish_Date>03/02/2026</Publish_Date><Record_Count>1</Record_Count></publshInformation>
<sdnEntry><uid>11</uid><lastName>VORTANE METALS LTD</lastName><sdnType>Entity</sdnType>
<programList><program>ALPHA</program></programList>
<idList><id><idType>Tax ID No.</idType><idNumber>20481673</idNumber><idCountry>Cyprus</idCountry></id></idList>
<akaList><aka><category>weak</category><lastName>VML</lastName></aka></akaList>
<addressList><address><address1>17 Harbour Street</address1><city>Skelby</city></address></addressList>
</sdnEntry></sdnList>"""
UN_XML = """<CONSOLIDATED_LIST dateGenerated="2026-03-02T00:00:09Z"><INDIVIDUALS><INDIVIDUAL>
<FIRST_NAME>ILSABET</FIRST_NAME><SECOND_NAME>KORVANE</SECOND_NAME><UN_LIST_TYPE>Alpha</UN_LIST_TYPE>
<REFERENCE_NUMBER>XXi.001</REFERENCE_NUMBER><LISTED_ON>2020-05-01</LISTED_ON>
<NAME_ORIGINAL_SCRIPT>Илсабет Корване</NAME_ORIGINAL_SCRIPT>
<INDIVIDUAL_ALIAS><QUALITY/><ALIAS_NAME/></INDIVIDUAL_ALIAS>
<INDIVIDUAL_ALIAS><QUALITY>Low</QUALITY><ALIAS_NAME>Ilsa</ALIAS_NAME></INDIVIDUAL_ALIAS>
</INDIVIDUAL></INDIVIDUALS><ENTITIES/></CONSOLIDATED_LIST>"""
CSL = """_id,source,entity_number,type,programs,name,addresses,start_date,end_date,alt_names,ids
11,Blocked (SDN) - Treasury,11,Entity,ALPHA; BETA,VORTANE METALS LTD,CY,,,VML,"CY, 20481673, Tax ID No."
11,Sectoral (SSI) - Treasury,11,Entity,GAMMA,VORTANE METALS LTD,,,,VORTANE ALLOYS,
a1,Denied (DPL) - Commerce,,,,Kelmira Shipping,"4 Quay Road, Marwick, GB",2020-03-16,2024-03-16,,
"""
WORLD_BANK = """Downloaded on: 02/03/2026 10:37,,,,,,
Firm Name,Additional Firm Info,Address,Country,Ineligibility Period,,Grounds
,,,,From Date,To Date,
CHENGLAN ROADS LTD,(f.k.a. Chenglan Works) (澄岚路桥有限公司)(Reg. No: 20481673) *12,,China,2020-01-05,2999-12-31,Fraud
MR. OSKAR THANDREL (A.K.A. OSKAR VARROW),*13,4 QUAY ROAD,Malta,2021-02-01,2027-02-01,Collusion
"""
FOLLOWTHEMONEY = "\n".join(
    json.dumps({"id": key, "schema": schema, "properties": properties, "datasets": ["demo"], "target": key == "v"})
    for key, schema, properties in [
        ("o", "Ownership", {"owner": ["v"], "asset": ["t"], "percentage": ["60"]}),
        ("x", "Ownership", {"owner": ["t"], "asset": ["v"], "endDate": ["2019"]}),
        ("v", "Company", {"name": ["Vortane Metals Ltd"], "weakAlias": ["VML"], "jurisdiction": ["cy"]}),
        ("t", "Company", {"name": ["Thandrel Pumps Ltd"]}),
        ("s", "Sanction", {"entity": ["v"], "program": ["ALPHA"], "startDate": ["2020"], "endDate": ["2028-02"]}),
    ]
)
TABLE = """供应商黑名单
序号,企业名称,曾用名,注册地址,联系电话,法定代表人,股东,失效日期
1,苏州澄岚精密机械有限公司,澄岚机械、澄岚精机,苏州市澄湖路88号3栋1203室,0512-66204816,欧阳岚舟,柏舟(60%),2027年3月1日
2,无锡柏舟包装材料有限公司,无,,,,,永久
"""
SINGLE_FILES = {
    "ofac-xml": OFAC_XML,
    "un-xml": UN_XML,
    "us-csl": CSL,
    "world-bank": WORLD_BANK,
    "followthemoney": FOLLOWTHEMONEY,
    "table": TABLE,
}


def write_ofac(folder, **replaced):
    folder.mkdir(exist_ok=True)
    for name, text in OFAC_CSV.items():
        (folder / name).write_bytes(replaced.get(name.removesuffix(".CSV"), text).encode())
    return folder


class _Publisher(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/busy":
            self.send_error(503)
        elif self.path == "/cut":
            self.send_response(200)
            self.send_header("Content-Length", "1000")
            self.end_headers()
            self.wfile.write(b"name\nVortane Metals Ltd\n")
        else:
            super().do_GET()

    def log_message(self, *_):
        pass


@contextmanager
def publishing(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Publisher, directory=folder)) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
