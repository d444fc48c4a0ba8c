#pragma once

#include <QString>

namespace hpcdeck::vault {

// Which Vault, and how to log in to it. It holds no secret: those are named by the files that hold them.
struct VaultSettings {
    QString address; // Empty for the embedded Vault.
    QString nameSpace;
    QString caCertificate;
    QString caFolder;
    QString serverName; // The name in its certificate, where that is not the address's.
    QString clientCertificate;
    QString clientKey;
    bool allowHttp = false;

    QString login = "token"; // token, approle or kubernetes
    QString loginMount;      // By default the name of the login method.
    QString role;            // An AppRole's role id, or a Kubernetes role.
    QString secretFile;      // Holds the token, the AppRole's secret id, or the service account's token.

    bool isEmbedded() const { return address.isEmpty(); }
    QString title() const { return isEmbedded() ? "the embedded Vault" : "Vault at " + address; }
    bool isSameVault(const VaultSettings& other) const
    {
        return address == other.address && nameSpace == other.nameSpace;
    }
    QString mountOfLogin() const { return loginMount.isEmpty() ? login : loginMount; }
    QString serviceAccountFile() const
    {
        return secretFile.isEmpty() ? "/var/run/secrets/kubernetes.io/serviceaccount/token" : secretFile;
    }

    bool operator==(const VaultSettings&) const = default;

    void fields(auto& field)
    {
        field("address", address);
        field("namespace", nameSpace);
        field("ca_cert", caCertificate);
        field("ca_path", caFolder);
        field("tls_server_name", serverName);
        field("client_cert", clientCertificate);
        field("client_key", clientKey);
        field("allow_http", allowHttp);
        field("login", login);
        field("login_mount", loginMount);
        field("role", role);
        field("secret_file", secretFile);
    }
};

} // namespace hpcdeck::vault
