package dev.holdfast.kotlin.spring

import dev.holdfast.Holdfast
import dev.holdfast.spring.autoconfigure.HoldfastAnnotationAutoConfiguration
import org.springframework.beans.factory.config.BeanDefinitionCustomizer
import org.springframework.context.annotation.AnnotationConfigApplicationContext
import org.springframework.core.env.MapPropertySource
import java.util.function.Supplier
import kotlin.reflect.KClass

/** A small application with the annotations on. */
class App(holdfast: Holdfast, vararg beans: KClass<*>, properties: Map<String, Any> = emptyMap()) : AutoCloseable {
    val context = AnnotationConfigApplicationContext().apply {
        registerBean(
            Holdfast::class.java,
            Supplier {
                holdfast
            },
            BeanDefinitionCustomizer { it.destroyMethodName = "" },
        )
        environment.propertySources.addFirst(MapPropertySource("test", properties))
        beans.forEach { register(it.java) }
        register(HoldfastAnnotationAutoConfiguration::class.java)
        refresh()
    }

    inline fun <reified T : Any> bean(): T = context.getBean(T::class.java)

    override fun close() = context.close()
}
