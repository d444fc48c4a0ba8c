"""OAuth2 clients, their tokens and IAM policies, as OVH's provider makes them and go-ovh uses them."""

import re
import secrets
import uuid

from project import Project, Refusal

CLIENTS = "/1.0/me/api/oauth2/client"
POLICIES = "/v2/iam/policy"


def identity_of(client_id):
    return f"urn:v1:eu:identity:credential:xx1111-ovh/oauth2-{client_id}"


def create_client(project, given):
    facts = {"id": "EU." + secrets.token_hex(8), "secret": secrets.token_hex(16), "order": given, "tokens": []}
    client = project.add("oauth_client", given["name"], "", facts, [])
    return {"clientId": client.id, "clientSecret": facts["secret"]}


def create_policy(project, given):
    if any(policy.name == given["name"] for policy in project.all("iam_policy")):
        raise Refusal(409, "A policy of that name exists")
    order = given | {"id": str(uuid.uuid4()), "owner": "xx1111-ovh"}
    project.add("iam_policy", given["name"], "", {"id": order["id"], "order": order}, [])
    return order


def answer(project: Project, method, path, given):
    folder, _, own_id = path.rpartition("/")
    if method == "POST":
        return create_client(project, given) if path == CLIENTS else create_policy(project, given)
    if path == CLIENTS:
        return [client.id for client in project.all("oauth_client")]
    if path == POLICIES:
        return [policy.facts["order"] for policy in project.all("iam_policy")]
    kind = "oauth_client" if folder == CLIENTS else "iam_policy"
    resource = project.find(kind, own_id)
    if method == "DELETE":
        project.delete(kind, own_id, at_once=True)
        return None
    if method == "PUT":
        resource.facts["order"] |= given
    return resource.facts["order"] | (
        {"clientId": own_id, "identity": identity_of(own_id)} if folder == CLIENTS else {}
    )


def give_token(project: Project, form):
    for client in project.all("oauth_client"):
        is_client = (form.get("client_id"), form.get("client_secret")) == (client.id, client.facts["secret"])
        if is_client and form.get("grant_type") == "client_credentials":
            client.facts["tokens"].append(secrets.token_hex(16))
            return {"access_token": client.facts["tokens"][-1], "token_type": "Bearer", "expires_in": 3599}
    raise Refusal(400, "invalid_client")


def authorise(project: Project, token, method, path):
    """An action is named for the call's path, less its ids."""
    client = next((one for one in project.all("oauth_client") if token in one.facts["tokens"]), None)
    if client is None:
        raise Refusal(401, "Invalid token")
    call = re.fullmatch(r"/1\.0/cloud/project/(\w+)/(\w+)(?:/[^/]+(?:/(\w+))?)?", path)
    verb = {"GET": "get", "POST": "create", "PUT": "edit", "DELETE": "delete"}[method]
    for policy in (one.facts["order"] for one in project.all("iam_policy")):
        if (
            call
            and identity_of(client.id) in policy["identities"]
            and {"urn": f"urn:v1:eu:resource:publicCloudProject:{call[1]}"} in policy["resources"]
            and {"action": f"publicCloudProject:apiovh:{call[2]}/{call[3] or verb}"} in policy["permissions"]["allow"]
        ):
            return
    raise Refusal(403, "User not granted for this request")
