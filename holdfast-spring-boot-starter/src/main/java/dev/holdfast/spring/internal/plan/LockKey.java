package dev.holdfast.spring.internal.plan;

import dev.holdfast.spring.LockNames;
import dev.holdfast.spring.internal.lease.KeyParts;
import dev.holdfast.util.Limits;
import dev.holdfast.util.Text;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.core.ResolvableType;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.ExpressionException;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.ReflectivePropertyAccessor;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.expression.spel.support.StandardTypeLocator;
import org.springframework.util.ClassUtils;
import org.springframework.util.ObjectUtils;

/**
 * Turns the arguments of a call into lock names. Only the annotation's text is ever parsed, and only at start-up:
 * arguments are values.
 */
final class LockKey {
    private static final SpelExpressionParser PARSER = new SpelExpressionParser();

    private final String name;
    private final ParameterVariables parameters;
    private final ConfigurableBeanFactory beans;
    private final List<SpelExpression> parts = new ArrayList<>();
    private final @Nullable SpelExpression each;
    /** Shared between calls for the sake of its cache. */
    private final ReflectivePropertyAccessor properties = new ReflectivePropertyAccessor(false);

    LockKey(
            String name,
            List<String> parts,
            String each,
            ParameterVariables parameters,
            ConfigurableBeanFactory beans) {
        this.name = name;
        this.parameters = parameters;
        this.beans = beans;
        parts.forEach(part -> this.parts.add(parse(part, LockKey::checkPart)));
        this.each = each.isEmpty() ? null : parse(each, LockKey::checkElements);
    }

    /** Throws {@link IllegalArgumentException} if the arguments make no name. */
    List<String> names(@Nullable Object[] arguments) {
        EvaluationContext context = contextOf(arguments);
        StringBuilder start = new StringBuilder(name);
        for (SpelExpression part : parts) {
            evaluate(part, context, value -> KeyParts.append(start, value));
        }
        if (each == null) {
            return List.of(Limits.name(start.toString()));
        }
        List<String> names = new ArrayList<>();
        evaluate(each, context, value -> {
            for (Object element : elementsOf(value)) {
                names.add(LockNames.of(start.toString(), new @Nullable Object[] {element}));
            }
        });
        return names;
    }

    private SpelExpression parse(String text, Consumer<ResolvableType> check) {
        try {
            SpelExpression expression = PARSER.parseRaw(text);
            check.accept(new ExpressionTypes(parameters, beans, type -> {}).of(expression.getAST()));
            return expression;
        } catch (ExpressionException | IllegalArgumentException | IllegalStateException e) {
            throw new IllegalArgumentException(
                    "The expression " + Text.quote(text) + " is wrong. " + e.getMessage(), e);
        }
    }

    private EvaluationContext contextOf(@Nullable Object[] arguments) {
        StandardEvaluationContext context = new StandardEvaluationContext();
        context.setPropertyAccessors(List.of(properties));
        context.setBeanResolver(new BeanFactoryResolver(beans));
        context.setTypeLocator(new StandardTypeLocator(beans.getBeanClassLoader()));
        parameters.bind(context, arguments);
        return context;
    }

    private void evaluate(SpelExpression expression, EvaluationContext context, Consumer<@Nullable Object> use) {
        try {
            use.accept(expression.getValue(context));
        } catch (ExpressionException | IllegalArgumentException e) {
            // SpEL's messages may repeat an argument.
            String why = e instanceof ExpressionException ? Text.quote(String.valueOf(e.getMessage())) : e.getMessage();
            throw new IllegalArgumentException(
                    "Lock " + Text.quote(name) + " has no key for " + Text.quote(expression.getExpressionString())
                            + ". " + why,
                    e);
        }
    }

    private static Collection<?> elementsOf(@Nullable Object value) {
        List<@Nullable Object> elements = new ArrayList<>();
        if (value instanceof Iterable<?> iterable) {
            iterable.forEach(elements::add);
        } else if (value != null && value.getClass().isArray()) {
            elements.addAll(Arrays.asList(ObjectUtils.toObjectArray(value)));
        }
        if (elements.isEmpty()) {
            throw new IllegalArgumentException("It has no elements. Give a collection or an array of at least one.");
        }
        return elements;
    }

    /** A subclass may still bring a {@code toString()}, so other types are checked call by call. */
    private static void checkPart(ResolvableType type) {
        Class<?> declared = ClassUtils.resolvePrimitiveIfNecessary(type.toClass());
        if (Modifier.isFinal(declared.getModifiers()) || Collection.class.isAssignableFrom(declared)) {
            KeyParts.checkType(declared);
        }
    }

    private static void checkElements(ResolvableType type) {
        Class<?> declared = type.toClass();
        if (declared != Object.class && !declared.isArray() && !Iterable.class.isAssignableFrom(declared)) {
            throw new IllegalArgumentException(
                    "It is a " + declared.getTypeName() + ", and \"each\" needs a collection or an array.");
        }
        checkPart(ExpressionTypes.elementOf(type));
    }
}
