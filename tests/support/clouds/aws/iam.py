"""Who has signed a request, and whether they may make it. moto judges every call of EC2 by its action alone."""

import json
import secrets
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from calls import ACCOUNT, Call, Refusal, as_list, xml_reply
from moto.iam.models import iam_backends

from front import Reply

USER = f"arn:aws:iam::{ACCOUNT}:user/operator"


@dataclass
class Key:
    secret: str
    token: str = ""
    role: str = ""
    is_expired: bool = False


def is_allowed(policy: dict[str, Any], action: str, resource: str, facts: dict[str, str]) -> bool:
    def fits(statement: dict[str, Any]) -> bool:
        conditions = [pair for test in statement.get("Condition", {}).values() for pair in test.items()]
        return (
            any(fnmatchcase(action.lower(), one.lower()) for one in as_list(statement["Action"]))
            and any(fnmatchcase(resource, one) for one in as_list(statement["Resource"]))
            and all(facts.get(key) in as_list(wanted) for key, wanted in conditions)
        )

    return {statement["Effect"] for statement in policy["Statement"] if fits(statement)} == {"Allow"}


class Iam:
    def __init__(self, settings: dict[str, Any]) -> None:
        self.settings = settings
        self.backend = iam_backends[ACCOUNT]["aws"]
        self.keys = {
            "AKIASTANDIN": Key("stand-in-secret/key+1"),
            "ASIASTANDIN": Key("stand-in-session-secret", "stand-in-session-token"),
            "ASIAEXPIRED": Key("stand-in-session-secret", "stand-in-session-token", is_expired=True),
        }

    def keys_for(self, role: str) -> dict[str, str]:
        name, key = "ASIA" + secrets.token_hex(8).upper(), Key(secrets.token_urlsafe(30), secrets.token_hex(40), role)
        self.keys[name] = key
        return {"Code": "Success", "AccessKeyId": name, "SecretAccessKey": key.secret, "Token": key.token}

    def authenticate(self, call: Call) -> Key:
        headers = call.request.headers
        key = self.keys.get(call.signature["key"])
        is_ec2 = call.service == "ec2"
        if key is None or key.token != (headers["X-Amz-Security-Token"] or ""):
            raise Refusal("AuthFailure" if is_ec2 else "InvalidClientTokenId", status=401 if is_ec2 else 403)
        signed = {name: headers[name] for name in call.signature["headers"].split(";")}
        copy = AWSRequest(
            call.request.method, f"https://{headers['Host']}{call.request.path}", signed, call.request.body
        )
        copy.context["timestamp"] = headers["X-Amz-Date"]
        signer = SigV4Auth(Credentials(call.signature["key"], key.secret), call.service, call.region)
        canonical = signer.canonical_request(copy)
        if signer.signature(signer.string_to_sign(copy, canonical), copy) != call.signature["value"]:
            raise Refusal("AuthFailure" if is_ec2 else "SignatureDoesNotMatch", canonical, 401 if is_ec2 else 403)
        if key.is_expired:
            raise Refusal("RequestExpired" if is_ec2 else "ExpiredToken", status=400 if is_ec2 else 403)
        return key

    def policy_of(self, key: Key) -> dict[str, Any]:
        if key.role:
            roles = [role for role in self.backend.roles.values() if role.name == key.role]
            texts = [text for role in roles for text in role.policies.values()]
            return {"Statement": [statement for text in texts for statement in json.loads(text)["Statement"]]}
        denied = {"Effect": "Deny", "Action": self.settings["denied"], "Resource": "*"}
        return {"Statement": [*self.settings["policy"]["Statement"], denied]}

    def arn_of(self, kind: str, name: str, call: Call) -> str:
        """What does not exist has no path."""
        made = self.backend.roles.values() if kind == "role" else self.backend.instance_profiles.values()
        path = next((one.path for one in made if one.name == name), call.arguments.get("Path", "/"))
        return f"arn:aws:iam::{ACCOUNT}:{kind}{path}{name}"

    def needs_of(self, call: Call) -> list[tuple[str, str, dict[str, str]]]:
        """Each an action, a resource, and the facts that a condition may ask for."""
        action, given = f"{call.service}:{call.action}", call.arguments
        needs: list[tuple[str, str, dict[str, str]]] = []
        if "InstanceProfileName" in given:
            needs.append((action, self.arn_of("instance-profile", given["InstanceProfileName"], call), {}))
        elif "RoleName" in given:
            needs.append((action, self.arn_of("role", given["RoleName"], call), {}))
        elif call.service == "ec2" and not call.action.startswith("Describe"):
            for instance in call.instances():
                tags = {f"aws:ResourceTag/{tag['key']}": tag["value"] for tag in instance.get_tags()}
                needs.append((action, f"arn:aws:ec2:{call.region}:{ACCOUNT}:instance/{instance.id}", tags))
        needs = needs or [(action, "*", {})]
        if "TagSpecification.1.ResourceType" in given:
            needs.append(("ec2:CreateTags", "*", {}))
        if "Tags.member.1.Key" in given and call.action.startswith("Create"):
            needs.append((action.replace("Create", "Tag"), needs[0][1], {}))
        if profile := self.backend.instance_profiles.get(given.get("IamInstanceProfile.Name")):
            needs += [("iam:PassRole", role.arn, {}) for role in profile.roles]
        return needs

    def admit(self, call: Call) -> None:
        policy = self.policy_of(self.authenticate(call))
        for action, resource, facts in self.needs_of(call):
            if action != "sts:GetCallerIdentity" and not is_allowed(policy, action, resource, facts):
                code = "UnauthorizedOperation" if call.service == "ec2" else "AccessDenied"
                raise Refusal(code, f"You are not authorized to perform {action} on {resource}.", 403)

    def answer(self, call: Call) -> Reply | None:
        if call.action == "GetCallerIdentity":
            return xml_reply(call, {"GetCallerIdentityResult": {"Arn": USER, "Account": ACCOUNT, "UserId": "AIDA1"}})
        profile = self.backend.instance_profiles.get(call.arguments.get("InstanceProfileName"))
        if call.action == "RemoveRoleFromInstanceProfile" and not (profile and profile.roles):
            raise Refusal("NoSuchEntity", status=404)
        if call.action != "SimulatePrincipalPolicy":
            return None
        if call.arguments["PolicySourceArn"] != USER:
            raise Refusal("NoSuchEntity", status=404)
        policy, resource = self.policy_of(Key("")), call.arguments.get("ResourceArns.member.1", "*")
        results = [
            {
                "EvalActionName": one,
                "EvalDecision": "allowed" if is_allowed(policy, one, resource, {}) else "implicitDeny",
            }
            for one in call.values("ActionNames.member")
        ]
        first = int(call.arguments.get("Marker", 0))
        page = {"EvaluationResults": results[first : first + 20], "IsTruncated": len(results) > first + 20}
        return xml_reply(
            call, {"SimulatePrincipalPolicyResult": page | ({"Marker": first + 20} if page["IsTruncated"] else {})}
        )
