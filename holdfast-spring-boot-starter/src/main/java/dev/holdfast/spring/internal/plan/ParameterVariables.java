package dev.holdfast.spring.internal.plan;

import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.core.ParameterNameDiscoverer;
import org.springframework.core.ResolvableType;
import org.springframework.expression.EvaluationContext;

/** A method's parameters as the variables of an expression: by name, and by position as {@code #p0} or {@code #a0}. */
final class ParameterVariables {
    private static final ParameterNameDiscoverer NAMES = new DefaultParameterNameDiscoverer();

    private final AnnotatedMethod annotated;
    private final Map<String, Integer> positions = new HashMap<>();
    private final String choices;

    /** The names at the annotation win, since an override may have renamed the parameters. */
    ParameterVariables(AnnotatedMethod annotated, Method declaration) {
        this.annotated = annotated;
        for (int i = 0; i < annotated.parameterCount(); i++) {
            positions.put("p" + i, i);
            positions.put("a" + i, i);
        }
        @Nullable String[] declared = NAMES.getParameterNames(declaration);
        @Nullable String[] names = declared != null ? declared : NAMES.getParameterNames(annotated.method());
        List<String> own = names == null
                ? List.of()
                : Stream.of(names).limit(annotated.parameterCount()).toList();
        own.forEach(name -> positions.put(name, own.indexOf(name)));
        if (positions.isEmpty()) {
            choices = "The method has none.";
        } else if (names == null) {
            choices = "Compile with -parameters, or use #p0, #p1 and so on.";
        } else {
            choices = "Use #" + String.join(", #", own) + ".";
        }
    }

    ResolvableType typeOf(String name) {
        Integer position = positions.get(name);
        if (position == null) {
            throw new IllegalArgumentException("#" + name + " is not a parameter. " + choices);
        }
        return ResolvableType.forMethodParameter(annotated.method(), position, annotated.type());
    }

    void bind(EvaluationContext context, @Nullable Object[] arguments) {
        positions.forEach((name, position) -> context.setVariable(name, arguments[position]));
    }
}
