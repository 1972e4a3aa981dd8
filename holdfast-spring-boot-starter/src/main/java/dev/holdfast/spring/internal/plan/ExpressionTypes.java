package dev.holdfast.spring.internal.plan;

import static org.springframework.core.ResolvableType.NONE;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.core.ResolvableType;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.FunctionReference;
import org.springframework.expression.spel.ast.Indexer;
import org.springframework.expression.spel.ast.InlineMap;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.Projection;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.Selection;
import org.springframework.expression.spel.ast.TypeReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.support.StandardTypeLocator;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/**
 * Follows declared types through an expression, to find a mistyped name before the first call. Where the type is not
 * known ({@link ResolvableType#NONE}), any member passes.
 *
 * @param used hears of each class whose members the expression may use
 */
record ExpressionTypes(ParameterVariables parameters, ConfigurableBeanFactory beans, Consumer<Class<?>> used) {
    /** Expressions have no root object. */
    private static final ResolvableType NO_ROOT = ResolvableType.forClass(Void.class);

    /** Returns the type of the result, or throws {@link IllegalArgumentException} for a name that does not exist. */
    ResolvableType of(SpelNode expression) {
        return typeOf(expression, NO_ROOT, NO_ROOT);
    }

    static ResolvableType elementOf(ResolvableType type) {
        return type.isArray()
                ? type.getComponentType()
                : type.as(Iterable.class).getGeneric();
    }

    /**
     * @param target what stands before the dot
     * @param self what a bare name refers to: the element, inside a selection or a projection
     */
    private ResolvableType typeOf(SpelNode node, ResolvableType target, ResolvableType self) {
        if (node instanceof CompoundExpression) {
            ResolvableType type = target;
            for (int i = 0; i < node.getChildCount(); i++) {
                type = typeOf(node.getChild(i), type, self);
            }
            return type;
        }
        if (node instanceof Projection || node instanceof Selection) {
            ResolvableType element = elementOf(target);
            typeOf(node.getChild(0), element, element);
            return NONE;
        }
        for (int i = 0; i < node.getChildCount(); i++) {
            if (!isBareKey(node, i, target)) {
                typeOf(node.getChild(i), self, self);
            }
        }
        ResolvableType result = resultOf(node, target, self);
        used.accept(boxed(result));
        used.accept(boxed(elementOf(result)));
        return result;
    }

    private ResolvableType resultOf(SpelNode node, ResolvableType target, ResolvableType self) {
        if (node instanceof VariableReference) {
            String name = node.toStringAST().substring(1);
            return name.equals("this") && !self.equals(NO_ROOT) ? self : parameters.typeOf(name);
        }
        if (node instanceof PropertyOrFieldReference property) {
            return isKnown(target) ? propertyOf(target, property.getName()) : NONE;
        }
        if (node instanceof MethodReference method) {
            return isKnown(target) ? methodOf(target, method.getName(), node.getChildCount()) : NONE;
        }
        if (node instanceof Indexer) {
            return Map.class.isAssignableFrom(target.toClass()) ? target.asMap().getGeneric(1) : elementOf(target);
        }
        if (node instanceof TypeReference) {
            String name = node.getChild(0).toStringAST();
            if (ClassUtils.resolvePrimitiveClassName(name) == null) {
                used.accept(new StandardTypeLocator(beans.getBeanClassLoader()).findType(name));
            }
        } else if (node instanceof BeanReference) {
            String name = node.toStringAST().replaceAll("^@|'", "");
            if (!beans.containsBean(name)) {
                throw new IllegalArgumentException("There is no bean " + node.toStringAST() + ".");
            }
            Optional.ofNullable(beans.getType(name, false)).ifPresent(used);
        } else if (node instanceof FunctionReference) {
            throw new IllegalArgumentException("There is no function " + node.toStringAST() + ".");
        }
        return NONE;
    }

    /** In {@code #map[key]} and {@code {key: 1}}, the word is text. */
    private static boolean isBareKey(SpelNode parent, int child, ResolvableType target) {
        boolean isKey = parent instanceof Indexer
                ? !target.isArray() && !Collection.class.isAssignableFrom(target.toClass())
                : parent instanceof InlineMap && child % 2 == 0;
        return isKey && parent.getChild(child) instanceof PropertyOrFieldReference;
    }

    /** Newer versions of SpEL look inside an {@code Optional}. */
    private static boolean isKnown(ResolvableType type) {
        return type.toClass() != Object.class && type.toClass() != Optional.class;
    }

    private static ResolvableType propertyOf(ResolvableType owner, String name) {
        if (owner.equals(NO_ROOT)) {
            throw new IllegalArgumentException("Write #" + name + " for a parameter, or '" + name + "' for text.");
        }
        if (owner.isArray() && name.equals("length")) {
            return ResolvableType.forClass(int.class);
        }
        String capital = StringUtils.capitalize(name);
        for (String getter : List.of("get" + capital, "get" + name, "is" + capital, "is" + name, name)) {
            List<Method> found = methods(owner, getter, 0);
            if (!found.isEmpty()) {
                return returnType(owner, found);
            }
        }
        for (Field field : boxed(owner).getFields()) {
            if (field.getName().equals(name)) {
                return ResolvableType.forField(field, owner);
            }
        }
        throw new IllegalArgumentException(boxed(owner).getTypeName() + " has no public property " + name + ".");
    }

    private static ResolvableType methodOf(ResolvableType owner, String name, int arguments) {
        if (owner.equals(NO_ROOT)) {
            throw new IllegalArgumentException("Call " + name + "() on a parameter, a bean or a type.");
        }
        List<Method> found = methods(owner, name, arguments);
        if (found.isEmpty()) {
            throw new IllegalArgumentException(boxed(owner).getTypeName() + " has no public method " + name + " with "
                    + arguments + " arguments.");
        }
        return returnType(owner, found);
    }

    private static List<Method> methods(ResolvableType owner, String name, int arguments) {
        // An interface does not list the methods of Object.
        Class<?> type = boxed(owner);
        Method[] inherited = type.isInterface() ? Object.class.getMethods() : new Method[0];
        return Stream.concat(Arrays.stream(type.getMethods()), Arrays.stream(inherited))
                .filter(method -> method.getName().equals(name))
                .filter(method -> method.getParameterCount() == arguments || method.isVarArgs())
                .toList();
    }

    private static ResolvableType returnType(ResolvableType owner, List<Method> overloads) {
        Method method = overloads.get(0);
        if (overloads.size() > 1 || method.getReturnType() == Class.class) {
            return NONE;
        }
        // Through the owner, so that the T of a List<Line> is a Line.
        return ResolvableType.forType(method.getGenericReturnType(), owner.as(method.getDeclaringClass()));
    }

    private static Class<?> boxed(ResolvableType type) {
        return ClassUtils.resolvePrimitiveIfNecessary(type.toClass());
    }
}
