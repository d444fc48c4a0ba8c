#pragma once

#include "services/core/error.h"

namespace hpcdeck::workflows {

// The exit code of a program that the operator runs through hpcdeck. The journal must see a failure as an
// error, and the caller must get the code, as the program has already said what went wrong.
class ExitCode {
public:
    // Call it within the journalled work. It throws unless the code is 0 or `harmless`.
    void set(int code, int harmless = 0)
    {
        m_code = code;
        m_failed = code != 0 && code != harmless;
        if (m_failed) {
            throw Error(QString("It ended with exit code %1.").arg(code), {}, {});
        }
    }

    // Runs the journalled work, and returns the code. Any other error is passed on.
    int after(const std::function<void()>& work) const
    {
        try {
            work();
        } catch (const Error&) {
            if (!m_failed) {
                throw;
            }
        }
        return m_code;
    }

private:
    int m_code = 0;
    bool m_failed = false;
};

} // namespace hpcdeck::workflows
