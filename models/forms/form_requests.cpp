#include "models/forms/form_requests.h"

namespace hpcdeck::forms {

workflows::CreateRequest createRequest(const workflows::CreateRequest& basics, const InputTree& tree)
{
    workflows::CreateRequest request = basics;
    request.values = tree.values();
    request.notSecret = tree.module().notSecret;
    if (tree.module().hasGeneratedRoot()) {
        return request;
    }
    // It fills the script's placeholder, so it must not be laid over the script as well.
    request.requester = request.values.take("requester_unique_id").toString();
    if (!request.script.isEmpty()) {
        request.values = {};
    }
    return request;
}

workflows::ChangeRequest changeRequest(const QString& cluster, const InputTree& tree,
                                       const QJsonObject& original)
{
    workflows::ChangeRequest request{.name = cluster, .notSecret = tree.module().notSecret};
    for (const catalog::Input& input : tree.module().inputs) {
        const QJsonValue value = tree.values()[input.name];
        if (value == original[input.name]) {
            continue;
        }
        if (value.isUndefined()) {
            request.unset << input.name;
        } else {
            request.values.insert(input.name, value);
        }
    }
    return request;
}

} // namespace hpcdeck::forms
