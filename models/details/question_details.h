#pragma once

#include "services/core/progress.h"

namespace hpcdeck::details {

// What the button that agrees says.
inline QString verbOf(const Question& question)
{
    if (question.kind == Question::Kind::Secret) {
        return "Log in";
    }
    return question.verb.isEmpty() ? question.title.section(' ', 0, 0) : question.verb;
}

} // namespace hpcdeck::details
