#pragma once

#include "services/cloud/clouds.h"

namespace hpcdeck::cloud {

constexpr qint64 largestAccountFile = 256 << 10;

// A file in which someone keeps an account, read in the forms that several clouds share.
struct AccountFile {
    const Cloud& cloud;
    QString path;
    QString text;
    QString accountName; // Chooses among several accounts in it.

    bool isJson() const { return text.trimmed().startsWith('{'); }
    // Whether it is YAML or JSON with that key.
    bool hasKey(const QString& key) const;

    // From a JSON object, or from lines of NAME=VALUE.
    vault::SecretValues fields() const;
    // Those among the keys of one object.
    vault::SecretValues fieldsIn(const QJsonValue& object) const;
    // From lines of NAME=VALUE, by their [section] in lower case. Those before any are in "default".
    std::map<QString, vault::SecretValues> sections() const;
};

} // namespace hpcdeck::cloud
