#pragma once

#include "services/cloud/clouds.h"
#include "services/core/process.h"

#include <QJsonArray>

namespace hpcdeck::cloud {

// Sends calls to AWS's APIs through curl, which signs them, and names the cause where one is refused.
class AwsClient {
public:
    using Arguments = QMap<QString, QString>;
    // Where IAM and the price list are.
    static constexpr auto globalRegion = "us-east-1";

    AwsClient(vault::SecretValues account, const Progress& progress);

    QString homeRegion() const;
    // For ec2, iam and sts, whose XML it returns as JSON with only texts in it. A refusal whose code matches
    // `tolerated` is returned as {"refusal": CODE}.
    QJsonValue query(const QString& service, const QString& region, const QString& action,
                     Arguments arguments = {}, const QString& tolerated = {});
    // The list under `key`, from every page.
    QJsonArray list(const QString& service, const QString& region, const QString& action, const QString& key,
                    Arguments arguments = {});
    // For the services that speak JSON. The target is as "AWSPriceListService.GetProducts".
    QJsonValue call(const QString& service, const QString& region, const QString& target,
                    const QJsonObject& body, const QString& tolerated = {});

private:
    struct Request {
        QString service;
        QString region;
        QString action;
        QStringList headers;
        QString body;
    };

    Output transfer(const Request& request);
    // Tries again while AWS is busy or failing, which is safe for all that we ask.
    QJsonValue send(const Request& request, const QString& tolerated);

    vault::SecretValues m_account;
    const Progress& m_progress;
};

} // namespace hpcdeck::cloud
