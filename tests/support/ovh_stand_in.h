#pragma once

#include "tests/support/cloud_stand_in.h"

namespace hpcdeck {

class OvhStandIn : public CloudStandIn {
public:
    static constexpr auto projectId = "0123456789abcdef0123456789abcdef";

    explicit OvhStandIn(const Sandbox& box, const QString& machines = "records")
        : CloudStandIn(box, "ovh", machines)
    {
    }
};

// Fills the folder with a script that has a cloud's module less its provider, and applies only its keys.
// Returns the user data of the head and of the group compute.
QJsonObject userDataOfCloud(const QString& folder);

} // namespace hpcdeck
