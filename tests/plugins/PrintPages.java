import java.io.File;
import java.io.IOException;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.jsoup.safety.Safelist;

/** Puts each page through jsoup's parser, selector, cleaner and printer. */
class PrintPages {
    public static void main(String[] pages) throws IOException {
        for (String page : pages) {
            Document document = Jsoup.parse(new File(page), null, "");
            System.out.println(document.outerHtml());
            System.out.println(document.select("div > a[href], p:has(b)").eachText());
            System.out.println(Jsoup.clean(document.html(), Safelist.relaxed()));
        }
    }
}
