//! A small but valid PDF, as an attachment for made-up mail.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

/// Content headers and body of a message with this text and a one-page PDF that shows `title`.
pub(super) fn with_attachment(text: &str, filename: &str, title: &str) -> String {
    let encoded = STANDARD.encode(document(title));
    let lines: Vec<_> = encoded.as_bytes().chunks(76).map(String::from_utf8_lossy).collect();
    format!(
        "Content-Type: multipart/mixed; boundary=\"mixed\"\n\n\
         --mixed\nContent-Type: text/plain; charset=UTF-8\n\n{text}\n\
         --mixed\nContent-Type: application/pdf; name=\"{filename}\"\n\
         Content-Disposition: attachment; filename=\"{filename}\"\nContent-Transfer-Encoding: base64\n\n{}\n\
         --mixed--\n",
        lines.join("\n")
    )
}

fn document(title: &str) -> String {
    let page = format!("BT /F1 18 Tf 72 760 Td ({title}) Tj ET");
    let objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>",
        &format!("<< /Length {} >>\nstream\n{page}\nendstream", page.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ];
    let mut pdf = String::from("%PDF-1.4\n");
    let mut index = String::from("xref\n0 6\n0000000000 65535 f \n");
    for (number, object) in (1..).zip(objects) {
        index += &format!("{:010} 00000 n \n", pdf.len());
        pdf += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    format!("{pdf}{index}trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n", pdf.len())
}
