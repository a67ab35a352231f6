package io.jbtl.discovery.plan;

import io.jbtl.params.Assignment;
import io.jbtl.params.Param;
import io.jbtl.params.Params;
import io.jbtl.params.Setting;

/** Phrases that point at the line to change. */
final class ParamCitation {
    private ParamCitation() {}

    static String leftOutBy(Params params, Param<?> param) {
        return "left out by " + cite(params, param);
    }

    static String cite(Params params, Param<?> param) {
        Setting setting = params.explain(param);
        Assignment asked = setting.asked();
        return asked == null
                ? setting.name() + " = " + setting.value() + " (" + setting.explanation() + ")"
                : asked.toString();
    }
}
