"""The price list and the quotas, which moto lacks. The prices are made up, in the shape of AWS's."""

import json
import re
from functools import cache
from typing import Any

from calls import Call, Refusal
from moto.ec2.models.instance_types import INSTANCE_TYPES

from front import Reply

# By their codes: a pattern for the flavors that each counts, and whether it is for spot instances.
QUOTAS = {
    "L-1216C47A": ("[acdhimrtz](?!pc|nf|l\\d|rn)", False),
    "L-34B43A08": ("[acdhimrtz](?!pc|nf|l\\d|rn)", True),
    "L-DB2E81BA": ("g|vt", False),
    "L-3819A6DF": ("g|vt", True),
    "L-417A185B": ("p", False),
}
ADDRESSES = "L-0263D0A3"
DEFAULTS = dict.fromkeys(QUOTAS, 0) | {"L-1216C47A": 32, "L-34B43A08": 32, ADDRESSES: 5}


def quota_of(flavor: str, is_spot: bool) -> str:
    return next((code for code, (flavors, spot) in QUOTAS.items() if re.match(flavors, flavor) and spot == is_spot), "")


def product(attributes: dict[str, str], unit: str, price: float) -> dict[str, Any]:
    dimension = {"unit": unit, "pricePerUnit": {"USD": f"{price:.10f}"}}
    terms = {"OnDemand": {"SKU.TERM": {"priceDimensions": {"SKU.TERM.RATE": dimension}}}}
    return {"product": {"attributes": attributes}, "terms": terms}


@cache
def products(service: str) -> list[dict[str, Any]]:
    if service == "AmazonVPC":
        return [product({"group": "AmazonVPC"}, "Hrs", 0.05), product({"group": "VPCPublicIPv4Address"}, "Hrs", 0.005)]
    usual = {"operatingSystem": "Linux", "tenancy": "Shared", "preInstalledSw": "NA", "capacitystatus": "Used"}
    usual |= {"marketoption": "OnDemand"}
    found = [product({"productFamily": "System Operation", "volumeApiName": "gp3"}, "IOPS-Mo", 0.005)]
    found += [product({"productFamily": "Storage", "volumeApiName": "gp3"}, "GB-Mo", 0.073)]
    for name, facts in INSTANCE_TYPES.items():
        price = facts["VCpuInfo"]["DefaultVCpus"] * 0.05
        found.append(product(usual | {"instanceType": name}, "Hrs", price))
        # A request that leaves a term out gets the wrong price.
        found += [product(usual | {"instanceType": name, term: "other"}, "Hrs", 9) for term in usual]
    return found


def answer(call: Call, settings: dict[str, Any]) -> Reply:
    given = call.arguments
    if call.action == "GetServiceQuota":
        value = (DEFAULTS | settings["quotas"]).get(given["QuotaCode"])
        if value is None:
            raise Refusal("NoSuchResourceException")
        return Reply.of_json({"Quota": {"QuotaCode": given["QuotaCode"], "Value": float(value)}})
    terms = {one["Field"]: one["Value"] for one in given["Filters"] if one["Field"] != "regionCode"}
    found = [one for one in products(given["ServiceCode"]) if terms.items() <= one["product"]["attributes"].items()]
    first = int(given.get("NextToken", 0))
    last = first + min(given.get("MaxResults", 100), 100)
    page = {"PriceList": [json.dumps(one) for one in found[first:last]]}
    return Reply.of_json(page | ({"NextToken": str(last)} if last < len(found) else {}))
