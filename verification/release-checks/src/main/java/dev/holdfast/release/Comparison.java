package dev.holdfast.release;

import static japicmp.model.JApiCompatibilityChangeType.METHOD_ABSTRACT_ADDED_IN_IMPLEMENTED_INTERFACE;
import static japicmp.model.JApiCompatibilityChangeType.METHOD_ABSTRACT_ADDED_TO_CLASS;
import static japicmp.model.JApiCompatibilityChangeType.METHOD_ADDED_TO_INTERFACE;
import static java.util.stream.Collectors.joining;

import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.filter.JavadocLikePackageFilter;
import japicmp.model.AccessModifier;
import japicmp.model.JApiBehavior;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibility;
import japicmp.model.JApiCompatibilityChange;
import japicmp.model.JApiCompatibilityChangeType;
import japicmp.model.JApiMethod;
import japicmp.model.JApiParameter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javassist.CtClass;
import javassist.CtMethod;
import javassist.Modifier;
import javassist.NotFoundException;
import javassist.bytecode.AnnotationDefaultAttribute;

/**
 * The changes since a release that would stop a user's code from linking or compiling.
 *
 * <p>That is what japicmp finds, with three amendments. An interface that only Holdfast implements may gain methods. An
 * annotation may gain elements, but none may come to need a value. Type arguments may not change.
 *
 * @param types how many API types the release has
 * @param breaks one line for each
 */
record Comparison(int types, List<String> breaks) {
    private static final Set<JApiCompatibilityChangeType> NEW_ABSTRACT_METHOD = Set.of(
            METHOD_ADDED_TO_INTERFACE, METHOD_ABSTRACT_ADDED_IN_IMPLEMENTED_INTERFACE, METHOD_ABSTRACT_ADDED_TO_CLASS);

    /** Compares two sets of jars. {@code libraries} has the other types that their API extends or names. */
    static Comparison of(List<Path> released, List<Path> present, List<String> libraries) {
        JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
        options.setAccessModifier(AccessModifier.PROTECTED);
        options.setClassPathMode(JarArchiveComparatorOptions.ClassPathMode.TWO_SEPARATE_CLASSPATHS);
        options.setOldClassPath(classPath(released, libraries));
        options.setNewClassPath(classPath(present, libraries));
        Api.PACKAGES.forEach(name -> options.getFilters().getIncludes().add(new JavadocLikePackageFilter(name, true)));

        int types = 0;
        List<String> breaks = new ArrayList<>();
        for (JApiClass type : new JarArchiveComparator(options).compare(archives(released), archives(present))) {
            if (type.getOldClass().filter(Comparison::isPublic).isPresent()) {
                types++;
                breaks.addAll(breaksOf(type, type.getOldClass().orElseThrow()));
            }
        }
        return new Comparison(types, breaks.stream().distinct().sorted().toList());
    }

    private static List<String> breaksOf(JApiClass type, CtClass before) {
        String name = type.getFullyQualifiedName();
        Set<JApiCompatibilityChangeType> allowed = usersImplement(before) ? Set.of() : NEW_ABSTRACT_METHOD;
        List<String> found = new ArrayList<>(describe(name, type, allowed));
        if (type.getNewClass().isEmpty()) {
            return found;
        }
        found.addAll(describe(name, type.getSuperclass(), allowed));
        type.getInterfaces().forEach(parent -> found.addAll(describe(name, parent, allowed)));
        type.getFields().forEach(field -> found.addAll(describe(name + "." + field.getName(), field, allowed)));
        type.getConstructors().forEach(each -> found.addAll(describe(name + parameters(each), each, allowed)));
        for (JApiMethod method : type.getMethods()) {
            String signature = name + "." + method.getName() + parameters(method);
            found.addAll(describe(signature, method, allowed));
            if (method.getOldMethod().isPresent() && method.getNewMethod().isPresent()) {
                found.addAll(describe(signature, method.getReturnType(), allowed));
                method.getParameters().forEach(each -> found.addAll(describe(signature, each, allowed)));
            }
            if (before.isAnnotation() && cameToNeedAValue(method)) {
                found.add(signature + ": ELEMENT_WITHOUT_DEFAULT");
            }
        }
        return found;
    }

    private static List<String> describe(
            String where, JApiCompatibility element, Set<JApiCompatibilityChangeType> allowed) {
        return element.getCompatibilityChanges().stream()
                .filter(change -> !change.isBinaryCompatible()
                        || !change.isSourceCompatible()
                        || change.getType().name().contains("GENERIC"))
                .map(JApiCompatibilityChange::getType)
                .filter(kind -> !allowed.contains(kind))
                .map(kind -> where + ": " + kind)
                .toList();
    }

    private static boolean usersImplement(CtClass type) {
        return !type.isInterface()
                || type.hasAnnotation(FunctionalInterface.class)
                || type.getName().endsWith("Listener");
    }

    private static boolean cameToNeedAValue(JApiMethod element) {
        return element.getNewMethod().filter(Comparison::needsAValue).isPresent()
                && element.getOldMethod().filter(Comparison::needsAValue).isEmpty();
    }

    private static boolean needsAValue(CtMethod element) {
        return element.getMethodInfo2().getAttribute(AnnotationDefaultAttribute.tag) == null;
    }

    private static boolean isPublic(CtClass type) {
        try {
            CtClass outer = type.getDeclaringClass();
            return Modifier.isPublic(type.getModifiers()) && (outer == null || isPublic(outer));
        } catch (NotFoundException e) {
            throw new IllegalStateException("The jars lack the class around " + type.getName(), e);
        }
    }

    private static String parameters(JApiBehavior behavior) {
        return behavior.getParameters().stream().map(JApiParameter::getType).collect(joining(", ", "(", ")"));
    }

    // With the jars themselves, for the internal types that a class of an API package extends.
    private static List<String> classPath(List<Path> jars, List<String> libraries) {
        return Stream.concat(jars.stream().map(Path::toString), libraries.stream())
                .toList();
    }

    private static List<JApiCmpArchive> archives(List<Path> jars) {
        return jars.stream()
                .map(jar -> new JApiCmpArchive(jar.toFile(), "n.a."))
                .toList();
    }
}
