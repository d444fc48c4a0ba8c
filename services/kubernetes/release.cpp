#include "services/kubernetes/release.h"

#include <QJsonDocument>

namespace hpcdeck::kubernetes {
namespace {

// Its labels. The revisions themselves hold the values, which may be secret, so they are not printed.
QJsonObject latestRevisionOf(const QString& release, const Kubectl& kubectl)
{
    const QByteArray lines =
        kubectl.run({"get", "secrets", "--selector=owner=helm,name=" + release,
                     R"(--output=jsonpath={range .items[*]}{.metadata.labels}{"\n"}{end})"});
    QJsonObject latest;
    for (const QByteArray& line : lines.split('\n')) {
        const QJsonObject labels = QJsonDocument::fromJson(line).object();
        if (labels["version"].toString().toInt() > latest.value("version").toString().toInt()) {
            latest = labels;
        }
    }
    return latest;
}

QByteArray throughGzip(const QString& option, const QByteArray& input)
{
    const Output output = run({.program = "gzip", .arguments = {option}, .input = input});
    if (!output.ok()) {
        throw Error("Helm's record of the release cannot be read.", QString::fromUtf8(output.err),
                    "Roll the release back or uninstall it with `helm`, and try again.");
    }
    return output.out;
}

} // namespace

QString statusOfRelease(const QString& release, const Kubectl& kubectl)
{
    return latestRevisionOf(release, kubectl).value("status").toString();
}

void failPendingRevision(const QString& release, const Kubectl& kubectl)
{
    const QJsonObject labels = latestRevisionOf(release, kubectl);
    if (!labels["status"].toString().startsWith("pending-")) {
        return;
    }
    const QString secret = "secret/sh.helm.release.v1." + release + ".v" + labels["version"].toString();
    // Helm packs the revision and encodes it, and Kubernetes encodes it again.
    const QByteArray stored = kubectl.run({"get", secret, "--output=jsonpath={.data.release}"});
    QJsonObject revision =
        QJsonDocument::fromJson(throughGzip("-d", QByteArray::fromBase64(QByteArray::fromBase64(stored))))
            .object();
    QJsonObject info = revision["info"].toObject();
    info["status"] = "failed";
    info["description"] = "Interrupted";
    revision["info"] = info;

    const QByteArray packed = throughGzip("-9", QJsonDocument(revision).toJson(QJsonDocument::Compact));
    const QJsonObject patch{{"metadata", QJsonObject{{"labels", QJsonObject{{"status", "failed"}}}}},
                            {"data", QJsonObject{{"release", QString(packed.toBase64().toBase64())}}}};
    kubectl.run({"patch", secret, "--type=merge", "--patch-file=/dev/stdin"}, QJsonDocument(patch).toJson());
}

} // namespace hpcdeck::kubernetes
