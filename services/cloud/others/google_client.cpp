#include "services/cloud/others/google_client.h"

#include "services/cloud/others/oauth.h"

#include <QJsonArray>
#include <QJsonDocument>

#include <openssl/pem.h>

namespace hpcdeck::cloud {
namespace {

constexpr auto googleTitle = "Google Cloud";

QByteArray base64Url(const QByteArray& bytes)
{
    return bytes.toBase64(QByteArray::Base64UrlEncoding | QByteArray::OmitTrailingEquals);
}

QByteArray signatureOf(const QByteArray& text, const QByteArray& pem)
{
    const std::unique_ptr<BIO, decltype(&BIO_free)> source(BIO_new_mem_buf(pem.data(), -1), BIO_free);
    const auto noPassphrase = [](char*, int, int, void*) { return 0; };
    const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
        PEM_read_bio_PrivateKey(source.get(), nullptr, noPassphrase, nullptr), EVP_PKEY_free);
    const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    std::vector<unsigned char> signature(key ? static_cast<size_t>(EVP_PKEY_get_size(key.get())) : 0);
    size_t size = signature.size();
    if (!key || EVP_DigestSignInit(context.get(), nullptr, EVP_sha256(), nullptr, key.get()) != 1 ||
        EVP_DigestSignUpdate(context.get(), text.data(), static_cast<size_t>(text.size())) != 1 ||
        EVP_DigestSignFinal(context.get(), signature.data(), &size) != 1) {
        throw Error::input("The service account's private key cannot be read.", {},
                           "Download the key again, and give the file unchanged to `hpcdeck account add`.",
                           "account");
    }
    return QByteArrayView(signature.data(), static_cast<qsizetype>(size)).toByteArray();
}

QString assertionOf(const QJsonObject& key, const QString& audience)
{
    const qint64 now = QDateTime::currentSecsSinceEpoch();
    const QJsonObject header{{"alg", "RS256"}, {"typ", "JWT"}, {"kid", key["private_key_id"]}};
    const QJsonObject claims{{"iss", key["client_email"]},
                             {"aud", audience},
                             {"iat", now},
                             {"exp", now + 3600},
                             {"scope", "https://www.googleapis.com/auth/cloud-platform"}};
    const QByteArray text = base64Url(QJsonDocument(header).toJson(QJsonDocument::Compact)) + '.' +
                            base64Url(QJsonDocument(claims).toJson(QJsonDocument::Compact));
    return text + '.' + base64Url(signatureOf(text, key["private_key"].toString().toUtf8()));
}

} // namespace

GoogleClient::GoogleClient(vault::SecretValues account, const Progress& progress)
    : m_account(std::move(account)), m_progress(progress)
{
}

const Secret& GoogleClient::token()
{
    if (!m_token.isEmpty()) {
        return m_token;
    }
    const QJsonObject key =
        QJsonDocument::fromJson(valueIn(m_account, "GOOGLE_CREDENTIALS").toUtf8()).object();
    const QString endpoint = "https://oauth2.googleapis.com/token";
    QMap<QString, QString> form;
    if (key["type"] == "service_account") {
        form = {{"grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"},
                {"assertion", assertionOf(key, endpoint)}};
    } else if (key["type"] == "authorized_user") {
        form["grant_type"] = "refresh_token";
        for (const char* field : {"client_id", "client_secret", "refresh_token"}) {
            form[field] = key[field].toString();
        }
    } else {
        throw Error("hpcdeck cannot log in to Google Cloud with that kind of key.", "Only OpenTofu can.",
                    "Give the account a service account's key, or application_default_credentials.json.",
                    Error::Kind::Refused)
            .about(Error::Topic::Permission);
    }
    return m_token = oauth::accessToken(googleTitle, endpoint, form, m_progress);
}

QJsonValue GoogleClient::call(const QByteArray& method, const QString& url)
{
    return oauth::call(googleTitle, method, url, token(), m_progress);
}

QJsonArray GoogleClient::list(const QString& url, const QString& key)
{
    QJsonArray all;
    QString next;
    do {
        const QString page =
            (url.contains('?') ? "&pageToken=" : "?pageToken=") + QUrl::toPercentEncoding(next);
        const QJsonValue answer = call("GET", next.isEmpty() ? url : url + page);
        QJsonObject scopes = answer["items"].toObject();
        scopes["whole"] = answer;
        for (const QJsonValue scope : std::as_const(scopes)) {
            for (const QJsonValue item : scope[key].toArray()) {
                all << item;
            }
        }
        next = answer["nextPageToken"].toString();
    } while (!next.isEmpty());
    return all;
}

} // namespace hpcdeck::cloud
