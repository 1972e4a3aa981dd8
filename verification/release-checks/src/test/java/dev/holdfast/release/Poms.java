package dev.holdfast.release;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import javax.xml.xpath.XPathConstants;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;

/** Reads poms. */
final class Poms {
    private Poms() {}

    /** Returns the text of each node that this XPath finds. */
    static List<String> select(Path pom, String path) {
        try {
            // Parsed without namespaces, so that a path needs no prefixes.
            String xml = Files.readString(pom).replaceFirst("<project[^>]*>", "<project>");
            NodeList nodes = (NodeList) XPathFactory.newInstance()
                    .newXPath()
                    .evaluate(path, new InputSource(new StringReader(xml)), XPathConstants.NODESET);
            return IntStream.range(0, nodes.getLength())
                    .mapToObj(index -> nodes.item(index).getTextContent())
                    .toList();
        } catch (IOException | XPathExpressionException e) {
            throw new AssertionError("Cannot read " + path + " in " + pom, e);
        }
    }
}
